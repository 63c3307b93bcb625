// Package skim reads a project's listfiles as CMake would run them on another system, and runs nothing.
//
// What only a run could tell, such as the result of a check, is unknown. Both branches of a test of that are
// followed, and what they leave holds "perhaps". The listfiles are read for Linux too, and only the difference
// between the two readings is used. So what is misread alike on both stays as the real tree has it.
package skim

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/memo"
)

// Past these the reading is given up.
const (
	maxSteps = 2_000_000
	maxDepth = 1000
)

// System is a platform with a compiler.
type System struct {
	// Name and Compiler are CMake's names, such as Darwin and AppleClang.
	Name, Compiler string
	// Variables are those that CMake sets there, as NAME=value.
	Variables []string
}

// systemVariable matches the variables that are not defined unless a System has them.
var (
	systemVariable  = memo.Regexp(`^CMAKE_(COMPILER_IS_\w+|\w+_SIMULATE_ID|HOST_(WIN32|UNIX|APPLE|LINUX)|WINDOWS_EXPORT_ALL_SYMBOLS|ENABLE_EXPORTS|MODULE_PATH|DL_LIBS|CROSSCOMPILING|\w+_STANDARD_LIBRARIES)$`)
	builtinVariable = memo.Regexp(`^(CMAKE_|MSVC_|PROJECT_)`)
)

// Reader holds what the readings of one plan share. It is not for concurrent use.
type Reader struct {
	plan     *build.Plan
	read     func(path string) (string, error)
	files    map[string]*listfile.File
	patterns map[string]*regexp.Regexp
	globs    map[glob][]string
	linux    *run
}

// run is one reading of the whole project.
type run struct {
	*Reader
	ctx    context.Context
	system System

	scope, cache *scope
	// directory holds the properties of the present directory.
	directory *scope
	// targets also has the properties of source files, by path, and under "" those of targets whose name is unknown.
	targets   map[string]*scope
	aliases   map[string]string
	functions map[string]*function
	// packages has a prefix for the variables of each package that was looked for.
	packages []string
	// defaults holds the value that the project gives each cache variable.
	defaults map[string]string
	// configured holds the lines of each file that configure_file writes, by path.
	configured map[string][]macroLine
	guarded    map[string]bool
	// refusals are the lines that surely stop CMake.
	refusals []string
	gathered map[[2]string]map[string]truth

	journal             []write
	forks, depth, steps int
	gaveUp              bool
}

type function struct {
	file *listfile.File
	*listfile.Command
	body       []*listfile.Command
	parameters []string
}

// NewReader reads the listfiles for Linux.
func NewReader(ctx context.Context, plan *build.Plan, read func(path string) (string, error), linux System) *Reader {
	reader := &Reader{plan: plan, read: read}
	reader.linux = reader.run(ctx, linux)
	return reader
}

func (reader *Reader) run(ctx context.Context, system System) *run {
	r := &run{
		Reader: reader, ctx: ctx, system: system, scope: newScope(nil), cache: newScope(nil), directory: newScope(nil),
		targets: map[string]*scope{"": newScope(nil)}, aliases: map[string]string{}, functions: map[string]*function{},
		defaults: map[string]string{}, configured: map[string][]macroLine{}, guarded: map[string]bool{},
	}
	for _, entry := range slices.Concat([]string{
		"CMAKE_SYSTEM_NAME=" + system.Name, "CMAKE_HOST_SYSTEM_NAME=" + system.Name, "CMAKE_SYSTEM=" + system.Name,
		"CMAKE_C_COMPILER_ID=" + system.Compiler, "CMAKE_CXX_COMPILER_ID=" + system.Compiler, "CMAKE_SIZEOF_VOID_P=8",
		"CMAKE_SOURCE_DIR=" + r.plan.SourceDir, "CMAKE_BINARY_DIR=" + r.plan.BuildDir, "CMAKE_VERSION=" + r.plan.CMakeVersion,
	}, system.Variables) {
		name, text, _ := strings.Cut(entry, "=")
		r.set(r.scope, name, list(text))
	}
	r.enter(r.plan.SourceDir, r.plan.BuildDir)
	return r
}

// enter runs a directory's CMakeLists.txt.
func (r *run) enter(source, binary string) {
	outerScope, outerDirectory := r.scope, r.directory
	r.scope, r.directory = newScope(r.scope), newScope(nil)
	for _, name := range inherited {
		r.set(r.directory, name, outerDirectory.get(name))
	}
	r.set(r.scope, "CMAKE_CURRENT_SOURCE_DIR", list(source))
	r.set(r.scope, "CMAKE_CURRENT_BINARY_DIR", list(binary))
	r.include(filepath.Join(source, "CMakeLists.txt"))
	r.closeDirectory()
	r.scope, r.directory = outerScope, outerDirectory
}

// include reports whether there is such a listfile.
func (r *run) include(path string) bool {
	file := memo.Get(&r.files, path, func() *listfile.File {
		text, err := r.read(path)
		if err != nil {
			return nil
		}
		file, _ := listfile.Parse(path, text) // CMake would stop there too
		return file
	})
	if file != nil && !r.guarded[path] {
		r.with(map[string]value{"CMAKE_CURRENT_LIST_FILE": list(path), "CMAKE_CURRENT_LIST_DIR": list(filepath.Dir(path))}, func() exit {
			return r.block(file, file.Commands)
		})
	}
	return file != nil
}

// with gives some variables other values while a body runs.
func (r *run) with(bound map[string]value, body func() exit) exit {
	for name, v := range bound {
		defer r.set(r.scope, name, r.scope.get(name))
		r.set(r.scope, name, v)
	}
	return body()
}

func (r *run) sourcePath(path string) string {
	return fspath.Absolute(r.scope.get("CMAKE_CURRENT_SOURCE_DIR").String(), path)
}

func (r *run) binaryPath(path string) string {
	return fspath.Absolute(r.scope.get("CMAKE_CURRENT_BINARY_DIR").String(), path)
}

// split returns the body of the block that the first command opens, and what follows, from its closer on.
func split(commands []*listfile.Command) (body, rest []*listfile.Command) {
	if commands[0].Closer == nil {
		return commands[1:], nil
	}
	at, _ := slices.BinarySearchFunc(commands, commands[0].Closer.Start, func(c *listfile.Command, start int) int { return c.Start - start })
	return commands[1:at], commands[at:]
}

func (r *run) stopped() bool {
	r.steps++
	r.gaveUp = r.gaveUp || r.steps > maxSteps || r.depth > maxDepth || r.ctx.Err() != nil
	return r.gaveUp
}

func (r *run) block(file *listfile.File, commands []*listfile.Command) exit {
	r.depth++
	defer func() { r.depth-- }()
	for !r.stopped() && len(commands) > 0 {
		var left exit
		switch left, commands = r.statement(file, commands); left.is {
		case yes:
			return left
		case maybe:
			return r.fork(func() exit { return r.block(file, commands) }, func() exit { return exit{left.by, yes} })
		}
	}
	return exit{}
}

// statement runs the first command, with its body if it has one.
func (r *run) statement(file *listfile.File, commands []*listfile.Command) (left exit, rest []*listfile.Command) {
	c := commands[0]
	name := strings.ToLower(c.Name)
	if !c.Is("if", "foreach", "while", "function", "macro", "block") {
		return r.command(name, c), commands[1:]
	}
	body, rest := split(commands)
	switch name {
	case "if":
		left = r.choose(file, commands)
		for len(rest) > 0 && rest[0].Is("elseif", "else") {
			_, rest = split(rest)
		}
	case "foreach":
		left = r.foreach(r.arguments(c.Args), func() exit { return r.block(file, body) })
	case "while":
		for holds := yes; holds == yes && left.is == no && !r.stopped(); {
			holds = r.test(file, c)
			left = ending(r.when(holds, func() exit { return r.block(file, body) }), "continue")
		}
		left = ending(left, "break")
	case "block":
		left = r.block(file, body)
	default:
		args := r.arguments(c.Args)
		r.functions[strings.ToLower(args.word(0))] = &function{file, c, body, args.from(1).flat().texts()}
	}
	return left, rest[min(1, len(rest)):]
}

// ending drops an exit that has reached its end.
func ending(left exit, by string) exit {
	if left.by == by {
		return exit{}
	}
	return left
}

func (r *run) choose(file *listfile.File, commands []*listfile.Command) exit {
	if len(commands) == 0 || !commands[0].Is("if", "elseif", "else") {
		return exit{}
	}
	body, rest := split(commands)
	then, otherwise := func() exit { return r.block(file, body) }, func() exit { return r.choose(file, rest) }
	holds := yes
	if !commands[0].Is("else") {
		holds = r.test(file, commands[0])
	}
	if holds == maybe {
		return r.fork(then, otherwise)
	} else if holds == yes {
		return then()
	}
	return otherwise()
}

func (r *run) foreach(args arguments, body func() exit) (left exit) {
	for _, i := range r.loopItems(args.from(1)) {
		if r.stopped() || left.is == yes {
			break
		}
		if IsUnknown(i.text) || left.is == maybe { // an unknown list may be empty
			i.is = maybe
		}
		turn := r.when(i.is, func() exit { return ending(r.with(map[string]value{args.word(0): {{i.text, yes}}}, body), "continue") })
		if turn.is != no {
			left = turn
		}
	}
	return ending(left, "break")
}

func (r *run) loopItems(args arguments) (items value) {
	switch args.word(0) {
	case "RANGE":
		bounds := []int{0, 0, 1}
		for i := range min(len(args)-1, 3) {
			n, err := strconv.Atoi(args.word(i + 1))
			if err != nil {
				return unknown(args.flat().texts()...)
			}
			bounds[i] = n
		}
		if len(args) == 2 {
			bounds[0], bounds[1] = 0, bounds[0]
		}
		for n := bounds[0]; n <= bounds[1] && len(items) < maxItems; n += max(bounds[2], 1) {
			items = append(items, item{strconv.Itoa(n), yes})
		}
		return items
	case "IN":
		names := args.upTo("ITEMS")
		for _, name := range names.from(2) {
			items = append(items, r.variable(name.String())...)
		}
		return append(items, args.from(len(names)+1).flat()...)
	}
	return args.flat()
}

func (r *run) command(name string, c *listfile.Command) exit {
	if c.Is("return", "break", "continue") {
		return exit{name, yes}
	}
	args := r.arguments(c.Args)
	if f := r.functions[name]; f != nil {
		return r.call(f, args)
	}
	if name == "message" && args.word(0) == "FATAL_ERROR" && r.forks == 0 {
		r.refusals = append(r.refusals, fmt.Sprintf("%s:%d", r.plan.Relative(r.scope.get("CMAKE_CURRENT_LIST_FILE").String()), c.Line))
	}
	// A function that replaces a command calls it with an underscore.
	name = strings.TrimLeft(name, "_")
	if len(args) > 0 && !args[0].sure() && (strings.HasPrefix(name, "target_") || c.Is("add_library", "add_executable")) {
		// The first argument has several possible values, and each became an argument.
		choices := r.arguments(c.Args[:1])
		for _, choice := range choices.flat() {
			r.when(maybe, func() exit {
				r.builtin(name, append(arguments{list(choice.text)}, args[len(choices):]...))
				return exit{}
			})
		}
	} else {
		r.builtin(name, args)
	}
	return exit{}
}

func (r *run) call(f *function, args arguments) exit {
	bound := map[string]value{"ARGC": list(strconv.Itoa(len(args))), "ARGV": args.flat(), "ARGN": args.from(len(f.parameters)).flat()}
	for i, arg := range args[:min(len(args), maxNesting)] {
		bound["ARGV"+strconv.Itoa(i)] = arg
	}
	for i, name := range f.parameters[:min(len(args), len(f.parameters))] {
		bound[name] = args[i]
	}
	body := func() exit { return r.block(f.file, f.body) }
	if f.Is("macro") {
		return r.with(bound, body)
	}
	r.scope = &scope{values: bound, parent: r.scope}
	body()
	r.scope = r.scope.parent
	return exit{}
}
