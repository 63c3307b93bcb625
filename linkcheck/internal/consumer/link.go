package consumer

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/compiler"
	"linkgraph/linkcheck/internal/driver"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/objfile"
)

// files is the installed tree, with the consumers' own programs.
type files struct{ *Result }

func (f files) Locate(path string) (string, bool) {
	if _, own := f.programs.Load(filepath.Clean(path)); own {
		return filepath.Clean(path), true
	}
	return f.Tree.Locate(path)
}

func (f files) Open(path string) (objfile.File, error) {
	if file, own := f.programs.Load(path); own {
		return file.(objfile.File), nil
	}
	return f.Tree.Open(path)
}

// link replays a program that uses all of the consumer's libraries. object is the one input that it compiles.
func (r *Result) link(c *Consumer, command build.Command, object string) error {
	expansion, err := r.driver.Expand(r.ctx, driver.Command(command), r.options.Linker)
	if refusal, ok := errors.AsType[*driver.RefusedError](err); ok {
		c.fail(Failure{Step: Refused, Problem: linker.Problem{Detail: refusal.Message}})
		return nil
	} else if err != nil {
		c.Doubt = err.Error()
		return r.ctx.Err()
	}
	var names []string
	for _, library := range c.Libraries {
		names = append(names, r.uses(library)...)
	}
	names = lists.Unique(names)
	r.programs.Store(object, objfile.NewProgram(object, names))
	args := expansion.Args
	// The object has no relocations to keep a section alive.
	if slices.Contains(args, "--gc-sections") {
		for _, name := range names {
			args = append(args, "-u", name)
		}
	}
	line := linker.ParseLine(args, command.Dir)
	ld, err := linker.Replay(line, linker.Setting{
		Linker: expansion.Linker, Files: files{r}, Getenv: expansion.Getenv, Index: &r.exports,
		Rejected:    r.driver.Rejected(r.ctx, expansion, line),
		MayAppear:   func([]string) bool { return false },
		Unoptimised: func(*objfile.Object) bool { return false },
	})
	if errors.Is(err, objfile.ErrChanged) {
		return err
	} else if err != nil {
		c.Doubt = err.Error()
		return nil
	}
	defer ld.Release()
	r.record(c, ld.Result)
	return nil
}

func (r *Result) record(c *Consumer, result linker.Result) {
	c.Link = &result
	if len(result.Unmodelled) > 0 {
		c.Doubt = "linkgraph does not model " + result.Unmodelled[0]
	} else if result.Partial {
		c.Doubt = "it links a file that the build has yet to make"
	}
	if slices.ContainsFunc(result.Problems, func(p linker.Problem) bool { return p.Kind == linker.Duplicate && p.Symbol == "_start" }) {
		c.Doubt = "it brings its own start-up code, and so is not for an ordinary program"
		return
	}
	lacksFile := slices.ContainsFunc(result.Problems, func(p linker.Problem) bool { return p.Kind == linker.NotFound })
	for _, problem := range result.Problems {
		if problem.Kind == linker.Undefined && lacksFile {
			continue
		}
		if problem.Kind == linker.Undefined && problem.User.Input != nil {
			if user := r.At(problem.User.Input.Path); user != nil && r.Survey(user).LeavesToUser[problem.Symbol] {
				problem.Doubt = cmp.Or(problem.Doubt, "the library has a main, and may leave the symbol to its user")
			}
		}
		c.fail(Failure{Step: Link, Problem: problem})
	}
}

// compile makes the object of a source that a target adds to its users.
func (r *Result) compile(plan *build.Plan, unit *build.Unit) error {
	written, err := plan.History.Command(unit)
	if err != nil {
		return err
	}
	command, err := compiler.Parse(written, unit)
	if err != nil {
		return err
	}
	runner := &compiler.Runner{Scratch: func() (string, error) { return r.Scratch(), nil }, Env: r.Plan.Env}
	output, err := runner.Compile(r.ctx, compiler.Job{Command: command})
	if err != nil {
		return err
	}
	object, err := objfile.ParseObject(unit.Object, output.Data)
	if err == nil {
		r.programs.Store(filepath.Clean(r.Stage.Cut(unit.Object)), object)
	}
	return err
}

// installedLibrary returns the package's library that a path leads to, or nil.
func (r *Result) installedLibrary(dir, path string) *install.File {
	file := r.At(fspath.Absolute(dir, path))
	if file == nil || !file.IsLibrary() {
		return nil
	}
	return file
}

// plainProgram returns how this toolchain compiles and links a program that uses no package.
func (r *Result) plainProgram(cxx bool) (link, compile build.Command, unit *build.Unit) {
	name, variable, driverName := "c", "CC", "cc"
	if cxx {
		name, variable, driverName = "cxx", "CXX", "c++"
	}
	if plan, err := r.projects.Plain(); err == nil {
		for _, p := range plan.Products {
			if p.Target.Name != name || p.Link == nil || len(p.Units) == 0 {
				continue
			}
			if command, err := plan.History.Command(p.Units[0]); err == nil {
				return *p.Link, *command, p.Units[0]
			}
		}
	}
	// A packager's machine may have no CMake.
	driverName, unit = cmp.Or(os.Getenv(variable), driverName), &build.Unit{Source: filepath.Join(r.Scratch(), "main.c"), Object: filepath.Join(r.Scratch(), "main.o")}
	return build.Command{Dir: r.Scratch(), Args: []string{driverName, unit.Object, "-o", name}},
		build.Command{Dir: r.Scratch(), Args: []string{driverName, "-c", unit.Source}}, unit
}

// Compiler returns the command that compiles a program which uses no package.
func (r *Result) Compiler(cxx bool) (*compiler.Command, error) {
	_, command, unit := r.plainProgram(cxx)
	return compiler.Parse(&command, unit)
}
