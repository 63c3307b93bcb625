package compiler

import (
	"cmp"
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	"linkgraph/linkcheck/internal/memo"
)

// Error is the first error that the compiler found in a source or its command.
type Error struct {
	// File is absolute. It is empty if the error has no place.
	File         string
	Line, Column int
	Message      string
	// Header is the name in an #include that was not found, if that is the error.
	Header string
}

func (e *Error) Error() string { return e.Message }

var (
	// GCC, Clang and the assemblers give file:line, and nvcc file(line).
	placedError  = memo.Regexp(`^(.+?)(?::(\d+)(?::(\d+))?|\((\d+)\)): (?:fatal |catastrophic )?[eE]rror(?: #\S+)?: (.*)`)
	commandError = memo.Regexp(`^(?:<command[- ]line>|[\w.+-]+): (?:fatal )?error: ((?:unrecognized|unknown|unsupported|invalid|bad value|command-line option).*|.*: No such file or directory)`)
	noHeader     = memo.Regexp(`^(?:(.+): No such file or directory|'(.+)' file not found.*|file not found: (.+))$`)
	// These are the machine's fault, and the same source may well compile elsewhere.
	machineFault = memo.Regexp(`(?i)no space left|quota exceeded|file too large|file size limit|error (writing|closing)|internal compiler error|out of memory|` +
		`memory exhausted|signal terminated|cannot execute|permission denied|input/output error|too many open files|resource temporarily unavailable`)
)

// firstError returns an *Error only if the source or its command is at fault.
func firstError(job Job, said string, exit error) error {
	if job.Shadow != nil {
		said = strings.ReplaceAll(said, job.Shadow.root, "")
	}
	for line := range strings.Lines(said) {
		line = strings.TrimSpace(line)
		// A quoted line of source starts with its number or a bar.
		if machineFault().MatchString(line) && !strings.Contains(line, " | ") && !strings.Contains(line, "warning: ") {
			return errors.New(line)
		}
		e := &Error{}
		if m := placedError().FindStringSubmatch(line); m != nil {
			e.Message = m[5]
			if !strings.HasPrefix(m[1], "<") && !strings.HasPrefix(m[1], "{") {
				e.File = filepath.Clean(job.abs(m[1]))
				e.Line, _ = strconv.Atoi(m[2] + m[4])
				e.Column, _ = strconv.Atoi(m[3])
			}
		} else if m := commandError().FindStringSubmatch(line); m != nil {
			e.Message = m[1]
		} else {
			continue
		}
		if m := noHeader().FindStringSubmatch(e.Message); m != nil {
			e.Header = cmp.Or(m[1:]...)
		}
		return e
	}
	return errors.New(cmp.Or(firstLine(said), exit.Error()))
}
