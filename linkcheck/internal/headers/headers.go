// Package headers asks the compiler what installed headers include and declare. It picks the declarations out of
// the preprocessed text, and has the compiler give the symbol of each one that is asked about.
package headers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/compiler"
	"linkgraph/linkcheck/internal/memo"
)

// Request says how a user compiles with some headers.
type Request struct {
	Runner  *compiler.Runner
	Command *compiler.Command
	CXX     bool
	Options []string
	// Roots are included in order. Own reports whether a file is one of the package's.
	Roots []string
	Own   func(path string) bool
	// Scratch is a new folder.
	Scratch string
}

// Place is a line of a header.
type Place struct {
	File string
	Line int
	// root is the header that led to it.
	root string
}

// Include is an #include in one of the package's headers.
type Include struct {
	Place
	// Path is the file that it reads, or if Missing is set, the name that was not found.
	Path    string
	Missing bool
}

// Reading is what the package's headers hold on this platform.
type Reading struct {
	Request
	Declarations []*Declaration
	Includes     []Include
	// Calls has the first place at which the code in a header calls each name.
	Calls map[string]Place
	// Unread gives, by root, the error that keeps its declarations from being judged.
	Unread map[string]string

	rootOf map[string]string
}

func (r *Request) stubs() string { return filepath.Join(r.Scratch, "stubs") }

// run compiles the roots, followed by a text. failed is set if the compiler ran and found fault.
func (r *Request) run(ctx context.Context, roots []string, text string, args ...string) (printed, said string, failed bool, err error) {
	source := filepath.Join(r.Scratch, "headers.c")
	if r.CXX {
		source += "pp"
	}
	var all strings.Builder
	for _, root := range roots {
		all.WriteString(`#include "` + root + "\"\n")
	}
	if err := os.WriteFile(source, []byte(all.String()+text), 0o600); err != nil {
		return "", "", false, err
	}
	printed, said, err = r.Runner.Run(ctx, r.Command, slices.Concat(r.Options, []string{"-idirafter", r.stubs(), "-w"}, args, []string{source})...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return printed, said, true, nil
	}
	return printed, said, false, err
}

// Read preprocesses the roots. An include that is not found reads as empty.
func Read(ctx context.Context, request Request) (*Reading, error) {
	r := &Reading{Request: request, Calls: map[string]Place{}, Unread: map[string]string{}, rootOf: map[string]string{}}
	text, said, failed, err := r.run(ctx, r.Roots, "", "-E")
	if err == nil && failed && strings.Contains(said, "fatal error") {
		if err = r.makeStubs(ctx); err == nil {
			text, said, _, err = r.run(ctx, r.Roots, "", "-E")
		}
	}
	if err != nil {
		return nil, err
	}
	if _, message, stopped := strings.Cut(said, "fatal error: "); stopped || text == "" {
		message, _, _ = strings.Cut(cmp.Or(message, said), "\n")
		return nil, fmt.Errorf("the preprocessor stops: %s", message)
	}
	r.follow(text)
	for _, m := range placedError().FindAllStringSubmatch(said, -1) {
		r.Unread[cmp.Or(r.rootOf[filepath.Clean(m[1])], m[1])] = m[3]
	}
	r.Declarations = slices.DeleteFunc(r.Declarations, func(d *Declaration) bool { return r.Unread[d.root] != "" })
	return r, nil
}

var placedError = memo.Regexp(`(?m)^(.+?):(\d+):(?:\d+:)? (?:fatal )?error: (.*)`)

func (r *Reading) makeStubs(ctx context.Context) error {
	listed, _, _, err := r.run(ctx, r.Roots, "", "-M", "-MG")
	for _, name := range build.ParseDepfile(listed) {
		if filepath.IsLocal(name) {
			path := filepath.Join(r.stubs(), name)
			err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600))
		}
	}
	return err
}

var lineMarker = memo.Regexp(`^# (\d+) (".*")(?: (\d).*)?\r?\n?$`)

// follow reads the lines of the package's own headers.
func (r *Reading) follow(text string) {
	reader := &declarationReader{Reading: r}
	var at Place
	var pending strings.Builder
	depth, own, start := 0, false, at
	flush := func() {
		reader.read(pending.String(), start)
		pending.Reset()
	}
	for line := range strings.Lines(text) {
		var m []string
		if line[0] == '#' {
			m, line = lineMarker().FindStringSubmatch(line), "\n"
		}
		if m == nil {
			if at.Line++; own {
				pending.WriteString(line)
			}
			continue
		}
		flush()
		file, _ := strconv.Unquote(m[2])
		file = filepath.Clean(file)
		switch m[3] {
		case "1":
			if depth++; depth == 1 {
				at.root = file
			}
			r.rootOf[file] = at.root
			r.noteInclude(at, own, file)
		case "2":
			depth--
		}
		at.File, own = file, file == at.File && own || r.Own(file)
		at.Line, _ = strconv.Atoi(m[1])
		start = at
	}
	flush()
}

func (r *Reading) noteInclude(at Place, own bool, file string) {
	name, missing := strings.CutPrefix(file, r.stubs()+"/")
	if missing {
		r.Unread[at.root] = name + " is not found"
	}
	if own {
		r.Includes = append(r.Includes, Include{Place: at, Path: name, Missing: missing})
	}
}
