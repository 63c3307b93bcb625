package lsp

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"linkgraph/cmd/linkgraph/internal/disk"
)

const (
	configureFailed = "configure-failed"
	callStackTitle  = "Call Stack (most recent call first):"
)

var (
	errorHeading = regexp.MustCompile(`^CMake Error(?: \(\w+\))?(?: at (.+?):(\d+)(?: \(.+\))?| in (.+?))?:(?: (.*))?$`)
	callFrame    = regexp.MustCompile(`^  (.+):(\d+) \(.+\)$`)
)

// cmakeError is one error that CMake printed.
type cmakeError struct {
	frames []fileLine // innermost first
	lines  []string
}

type fileLine struct {
	path string
	line int
}

// parseErrors returns at least one error.
func parseErrors(sourceDir, output string) []*cmakeError {
	var found []*cmakeError
	var current *cmakeError
	addFrame := func(file, line string) {
		number, _ := strconv.Atoi(line)
		current.frames = append(current.frames, fileLine{absolute(sourceDir, file), number})
	}
	inStack := false
	for line := range strings.SplitSeq(output, "\n") {
		heading, frame := errorHeading.FindStringSubmatch(line), callFrame.FindStringSubmatch(line)
		switch {
		case heading != nil:
			current, inStack = &cmakeError{lines: []string{heading[4]}}, false
			found = append(found, current)
			if file := heading[1] + heading[3]; file != "" {
				addFrame(file, heading[2])
			}
		case current == nil || line == "":
		case line == callStackTitle:
			inStack = true
		case inStack && frame != nil:
			addFrame(frame[1], frame[2])
		case line[0] == ' ':
			current.lines = append(current.lines, strings.TrimSpace(line))
		default: // a warning, or a message of the project's own
			current = nil
		}
	}
	if found == nil {
		return []*cmakeError{{lines: []string{output}}}
	}
	return found
}

// configureProblem blames the innermost line that is the project's own, and not one of CMake's modules.
func (s sources) configureProblem(sourceDir string, e *cmakeError) problem {
	message := "CMake failed to configure: " + strings.TrimSpace(strings.Join(e.lines, "\n"))
	p := s.projectProblem(sourceDir, levelError, configureFailed, message)
	blamed := slices.IndexFunc(e.frames, func(frame fileLine) bool {
		_, own := disk.Below(sourceDir, frame.path)
		return own
	})
	for i, frame := range e.frames {
		switch at := s.at(frame.path).line(frame.line); {
		case i == blamed:
			p.at = at
		case i == 0:
			p.related = append(p.related, relatedPlace{at, "raised here"})
		default:
			p.related = append(p.related, relatedPlace{at, "called from here"})
		}
	}
	return p
}
