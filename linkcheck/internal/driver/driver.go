// Package driver asks a compiler driver what it would pass to the linker, and the linker what it is.
// The linker may be given one start file to link, and never a file of the project.
package driver

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lto"
)

// These stand in for the parts of a command that differ from target to target, so that one answer serves many.
const (
	inputsMark = "--linkgraph-inputs"
	// gfortran does not count an option for the linker as an input, and wants one.
	libraryMark = "-llinkgraph-input"
	searchMark  = "-L/linkgraph-search"
	outputMark  = "linkgraph-output"
)

// Command is a driver's command line.
type Command struct {
	Dir      string
	Launcher []string
	Args     []string // the driver first
}

// Expansion is the linker's side of a Command.
type Expansion struct {
	Args   []string
	Linker *linker.Identity
	// Getenv sees what an `env` launcher sets.
	Getenv func(string) string

	// Optimiser finds the compiler's program for link-time optimisation. It may be nil.
	Optimiser func(ctx context.Context, llvm bool) lto.Tool

	// probe has no Program if the linker is not installed.
	probe       linkerProbe
	viaCollect2 bool
}

// RefusedError says that the driver would reject the command before any linker ran.
type RefusedError struct{ Message string }

func (e *RefusedError) Error() string { return e.Message }

// Options of the driver that take the next word.
var takesValue = strings.Fields(`-u -T -z -e -B -x -target -isysroot --sysroot -specs --specs -include -isystem -I -D -U -Xclang
	-mllvm --param -Xassembler -Xpreprocessor -Xcompiler -resource-dir -gcc-toolchain --config -rpath -arch`)

// split separates what the driver only passes through from the options that it interprets.
func split(args []string) (options, inputs, search []string, output string) {
	for i := 0; i < len(args); i++ {
		arg, next := args[i], ""
		if i+1 < len(args) {
			next = args[i+1]
		}
		switch {
		case !strings.HasPrefix(arg, "-"):
			inputs = append(inputs, arg)
		case arg == "-o":
			output, i = next, i+1
		case arg == "-Xlinker":
			inputs, i = append(inputs, next), i+1
		case arg == "-l":
			inputs, i = append(inputs, arg+next), i+1
		case arg == "-L":
			search, i = append(search, arg+next), i+1
		case strings.HasPrefix(arg, "-l"):
			inputs = append(inputs, arg)
		case strings.HasPrefix(arg, "-L"):
			search = append(search, arg)
		case strings.HasPrefix(arg, "-Wl,"):
			inputs = append(inputs, strings.FieldsFunc(arg[4:], func(r rune) bool { return r == ',' })...)
		case slices.Contains(takesValue, arg):
			options, i = append(options, arg, next), i+1
		case strings.HasPrefix(arg, "-D") || strings.HasPrefix(arg, "-I"):
		default:
			options = append(options, arg)
		}
	}
	return options, inputs, search, output
}

// Expand returns the linker command behind a driver command. A non-empty kind replaces the linker.
func (p *Prober) Expand(ctx context.Context, command Command, kind linker.Kind) (*Expansion, error) {
	options, inputs, search, output := split(command.Args[1:])
	if kind != "" {
		options = slices.DeleteFunc(options, func(option string) bool {
			return strings.HasPrefix(option, "-fuse-ld=") || strings.HasPrefix(option, "--ld-path=")
		})
	}
	q := p.newQuestion(command)
	if q.Options = options; kind == "" {
		q.Launcher = opaqueLauncher(command)
	}
	template, reply, err := p.linkCommand(ctx, q)
	if err != nil {
		return nil, err
	}
	viaCollect2 := filepath.Base(template[0]) == "collect2"
	// g++ moves the first -lm behind the C++ library, where the template already has one.
	if at := slices.Index(inputs, "-lm"); at >= 0 && viaCollect2 && slices.Contains(template, "-lstdc++") {
		inputs = slices.Delete(inputs, at, at+1)
	}
	expansion := &Expansion{Getenv: q.getenv, viaCollect2: viaCollect2, Args: make([]string, 0, len(template)+len(inputs)+len(search))}
	for _, arg := range template[1:] {
		switch arg {
		case inputsMark:
			expansion.Args = append(expansion.Args, inputs...)
		case libraryMark:
		case searchMark:
			expansion.Args = append(expansion.Args, search...)
		case outputMark, outputMark + ".exe":
			expansion.Args = append(expansion.Args, output)
		default:
			expansion.Args = append(expansion.Args, arg)
		}
	}
	expansion.Optimiser = func(ctx context.Context, llvm bool) lto.Tool {
		return p.optimiser(ctx, q, llvm, template, reply.Output)
	}
	expansion.Linker, expansion.probe, err = p.identify(ctx, q, template, kind, reply.Volatile)
	return expansion, err
}

// newQuestion starts a question to a command's driver.
func (p *Prober) newQuestion(command Command) question {
	q := question{Program: command.Args[0], Dir: command.Dir, Env: slices.Clone(p.env), Driver: true}
	for _, word := range command.Launcher {
		if isAssignment(word) {
			q.Env = append(q.Env, word)
		}
	}
	return q
}

func isAssignment(word string) bool {
	return strings.Contains(word, "=") && !strings.HasPrefix(word, "-")
}

// linkCommand returns the line of `driver -###` that runs the linker.
func (p *Prober) linkCommand(ctx context.Context, q question) ([]string, answer, error) {
	q.Args = []string{"-###", searchMark, "-Wl," + inputsMark, libraryMark, "-o", outputMark}
	reply, err := p.ask(ctx, q)
	if err != nil {
		return nil, reply, err
	}
	var command []string
	for line := range strings.Lines(reply.Output) {
		if _, message, ok := strings.Cut(line, " error: "); ok && !strings.HasPrefix(line, " ") {
			message = strings.TrimSpace(message)
			if strings.Contains(message, "unrecognized command") || strings.Contains(message, "unknown argument") ||
				strings.Contains(message, "invalid linker name") || strings.Contains(message, "unsupported option") {
				if !strings.Contains(message, "-###") {
					return nil, reply, &RefusedError{Message: filepath.Base(q.Program) + ": " + message}
				}
			}
		}
		if strings.HasPrefix(line, " ") && strings.Contains(line, inputsMark) {
			command = splitQuoted(line)
		}
	}
	if !slices.Contains(command, inputsMark) {
		return nil, reply, fmt.Errorf("%s does not answer -### as GCC and Clang do", q.title())
	}
	return command, reply, nil
}

// splitQuoted reads the output of -###: words, some in double quotes with backslash escapes.
func splitQuoted(line string) []string {
	var words []string
	for line = strings.TrimSpace(line); line != ""; line = strings.TrimLeft(line, " ") {
		if line[0] != '"' {
			var word string
			word, line, _ = strings.Cut(line, " ")
			words = append(words, word)
			continue
		}
		var word []byte
		at := 1
		for ; at < len(line) && line[at] != '"'; at++ {
			if line[at] == '\\' && at+1 < len(line) {
				at++
			}
			word = append(word, line[at])
		}
		words, line = append(words, string(word)), line[min(at+1, len(line)):]
	}
	return words
}
