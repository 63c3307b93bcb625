package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/driver"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/lto"
	"linkgraph/linkcheck/internal/objects"
	"linkgraph/linkcheck/internal/objfile"
)

// Link is what will happen to one linked target.
type Link struct {
	*build.Product
	// Line and Linker are nil when Refused or Unanalysed is set.
	Line   *linker.Line
	Linker *linker.Identity
	// Refused is the driver's message if it rejects the command. Unanalysed says why there is no verdict.
	Refused, Unanalysed string
	// UpToDate is set when the real output was made from the present inputs, and so stands in for a replay.
	UpToDate bool
	// Module is the real or predicted output. It is never nil.
	Module *objfile.Module
	// Process is what the loader makes of the output. It is nil if that cannot be said.
	Process *loader.Process
	Verdict Verdict

	shared *linkSetting
	// imports is the real import library of an output that is up to date.
	imports  *objfile.Archive
	getenv   func(string) string
	rejected []string
	// optimiser finds the compiler's program, and optimised is what that made.
	optimiser func(context.Context, bool) lto.Tool
	optimised []*objfile.Object
	inputs    []string
	// lacksInput is set if the line names a file that is not there, though it may have been at the last link.
	lacksInput bool
	wave       int
	// command and output sum up the linker's command and Module. Each is zero if it cannot be compared between runs.
	command, output cache.Key
	// problems is the replay if it met any problem or doubt.
	problems, replay *linker.Link
	err              error
}

// linkSetting is what the links of a plan have in common.
type linkSetting struct {
	files   *Files
	driver  Driver
	linker  linker.Kind
	exports objfile.Index
	// optimise holds the links whose bytecode is given to compiler.
	optimise map[*build.Product]bool
	compiler *objects.Compiler
	// kept is nil if nothing is kept between runs.
	kept *kept
}

func (l *Link) readCommand(ctx context.Context) error {
	if l.Link == nil {
		l.Unanalysed = "its link command cannot be read: " + l.Unreadable
		return nil
	}
	expansion, err := l.shared.driver.Expand(ctx, driver.Command(*l.Link), l.shared.linker)
	if refusal, ok := errors.AsType[*driver.RefusedError](err); ok {
		l.Refused = refusal.Message
	} else if err != nil {
		l.Unanalysed = err.Error()
	} else {
		l.Line, l.Linker = linker.ParseLine(expansion.Args, l.Link.Dir), expansion.Linker
		l.getenv, l.rejected = expansion.Getenv, l.shared.driver.Rejected(ctx, expansion, l.Line)
		l.optimiser = expansion.Optimiser
		l.inputs, l.lacksInput = linker.Plan(l.Line, l.setting())
		l.inputs = append(l.inputs, l.ResponseFiles...)
		if driverLinksDevice(l.Link) {
			expansion.Args = append(expansion.Args, deviceLinkObject)
			l.Line = linker.ParseLine(expansion.Args, l.Link.Dir)
		}
		l.Line.ArchivesObjects = l.ArchivesObjects
		l.command = cache.NewKey(append([]string{l.Link.Dir, fmt.Sprintf("%#v %q", *l.Linker, l.rejected)}, expansion.Args...)...)
	}
	return ctx.Err()
}

func (l *Link) predict(ctx context.Context) error {
	if l.Line == nil {
		l.Module = &objfile.Module{Path: l.Output, Program: l.Target.Type == graph.Executable, Partial: true}
		return nil
	}
	if l.shared.linker == "" && l.isUpToDate() {
		file, err := l.shared.files.objects.OpenOutput(l.Product)
		if err != nil {
			return err
		}
		if l.Line.ForWindows() {
			file = l.builtImage(file)
		}
		if module, ok := file.(*objfile.Module); ok {
			l.Module, l.UpToDate = module, true
			return nil
		}
	}
	optimises := l.shared.optimise[l.Product] && l.optimiser != nil
	if !optimises && l.shared.kept.restore(l) {
		return nil
	}
	l.shared.files.readAhead(l)
	asked := &recorder{setting: l.setting()}
	if optimises {
		asked.setting.Optimise = func(job *lto.Job) []*objfile.Object {
			l.optimised = l.shared.compiler.Optimise(ctx, l.optimiser(ctx, job.LLVM), job)
			return l.optimised
		}
	}
	ld, err := linker.Replay(l.Line, asked.wrap())
	if err != nil {
		return err
	}
	l.Module = ld.Output
	if len(ld.Problems)+len(ld.Missing)+len(ld.Unmodelled) > 0 {
		l.problems, l.replay = ld, ld
	} else {
		// Keeping every symbol table would take gigabytes on a large tree.
		ld.Release()
	}
	l.shared.kept.keep(l, asked.questions, l.problems == nil && !ld.ReadCode)
	return nil
}

// isUpToDate also requires that the build will not first make one of the link's libraries again.
func (l *Link) isUpToDate() bool {
	return !l.lacksInput && l.shared.files.objects.UpToDate(l.Product) && !slices.ContainsFunc(l.inputs, func(path string) bool {
		switch made := l.shared.files.outputs[path]; {
		case made == nil:
			return false
		case made.link == nil:
			return !made.upToDate()
		default:
			return made.link.wave >= l.wave || !made.link.UpToDate
		}
	})
}

func (l *Link) setting() linker.Setting {
	files := l.shared.files
	setting := linker.Setting{
		Linker: l.Linker, Files: view{files, l}, Index: &l.shared.exports, Getenv: l.getenv, Rejected: l.rejected,
		Unoptimised: func(object *objfile.Object) bool {
			compiled, ok := files.units[object.Path]
			return ok && files.objects.Unoptimised(compiled.Unit)
		},
		MayAppear: func(candidates []string) bool { return files.objects.Steps.MayMake(l.Product, candidates) },
	}
	if l.optimised != nil {
		setting.Optimise = func(*lto.Job) []*objfile.Object { return l.optimised }
	}
	return setting
}

// Replay returns the link's symbol table and inputs, which are worked out again unless it had problems. It is nil
// for a nil Link and one that cannot be replayed.
func (l *Link) Replay() *linker.Link {
	if l == nil || l.Line == nil {
		return nil
	}
	if l.replay == nil {
		l.replay, l.err = linker.Replay(l.Line, l.setting())
	}
	return l.replay
}

// Inputs returns nothing where Replay is nil.
func (l *Link) Inputs() []*linker.Input {
	if ld := l.Replay(); ld != nil {
		return ld.Inputs
	}
	return nil
}

// OtherLinkers returns the linkers that would accept the same inputs.
func (l *Link) OtherLinkers(ctx context.Context) []linker.Kind {
	if l.Line == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(l.Line.Kinds()), func(kind linker.Kind) bool {
		if kind == l.Linker.Kind {
			return true
		}
		expansion, err := l.shared.driver.Expand(ctx, driver.Command(*l.Link), kind)
		if err != nil {
			return true
		}
		setting := l.setting()
		setting.Linker, setting.Rejected = expansion.Linker, l.shared.driver.Rejected(ctx, expansion, l.Line)
		ld, err := linker.Replay(l.Line, setting)
		return err != nil || len(ld.Problems)+len(ld.Unmodelled) > 0
	})
}
