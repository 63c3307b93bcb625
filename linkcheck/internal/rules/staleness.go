package rules

import (
	"regexp"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/replay"
)

// staleness says why the evidence for a failure is out of date, or returns "".
func (q *inquiry) staleness(f *failure) string {
	if q.Plan.Stale {
		return "the listfiles changed after these link lines were generated"
	}
	ingredients := q.ingredients(f.link.Target)
	for _, product := range ingredients {
		if file := q.UnsettledArguments(product); file != "" {
			return "the build may write the response file " + file + " again"
		}
	}
	objectsHaveNoSay := f.stage != byLoader && f.Symbol == "" &&
		slices.Contains([]linker.ProblemKind{linker.NotFound, linker.BadOption, linker.SharedInStaticLink, linker.BadInput}, f.Kind)
	if objectsHaveNoSay || f.stage == bySources {
		return ""
	}
	// Any object in the link may gain the definition or lose the reference.
	for _, product := range ingredients {
		if edited := q.editedIn(product); edited != "" {
			return edited + " changed after the last compile"
		}
		if product != f.link.Product && q.rewritten(product) {
			return "a custom build step rewrites " + product.Target.Name
		}
		for _, unit := range q.reflagged(product) {
			if q.flagsMatter(f, unit) {
				return q.Plan.Relative(unit.Source) + " was compiled with other flags than it has now"
			}
		}
	}
	return ""
}

func (q *inquiry) editedIn(product *build.Product) string {
	return memo.Get(&q.edited, product, func() string { return q.EditedBefore(product) })
}

// symbolEditor matches the tools that rename symbols or merge archives. Saving debug information does neither.
var symbolEditor = regexp.MustCompile(`(^|[ /-])ar (-M|-?[a-z]*[qr][a-z]*\b)|objcopy .*--(redefine-sym|(prefix|globalize|localize|weaken|add|keep-global)-symbol|localize-hidden|weaken)`)

// rewritten reports whether a step tied to an archive gives it other symbols than its objects have.
func (q *inquiry) rewritten(product *build.Product) bool {
	return product.Target.Type == graph.StaticLibrary && memo.Get(&q.postProcessed, product, func() bool {
		return slices.ContainsFunc(q.StepsTiedTo(product.Target), func(step []string) bool { return symbolEditor.MatchString(strings.Join(step, " ")) })
	})
}

func (q *inquiry) reflagged(product *build.Product) []*build.Unit {
	return memo.Get(&q.flagsChanged, product, func() []*build.Unit {
		return slices.DeleteFunc(slices.Clone(product.Units), func(unit *build.Unit) bool { return q.Plan.History.CompiledBy(unit) != build.OtherCommand })
	})
}

// flagsMatter reports whether compiling a unit again with new flags could end the failure. Changing
// any edge changes include paths and definitions, so changed flags alone are no reason for doubt.
func (q *inquiry) flagsMatter(f *failure, unit *build.Unit) bool {
	object := q.Compiled(unit)
	switch {
	case object == nil || f.Symbol == "":
		return false
	case f.Kind == linker.NotPIC:
		return object == f.user.object && (replay.IsPIC(unit) || slices.Contains(unit.Flags, "-fPIE") && f.link.Target.Type == graph.Executable)
	case object == f.user.object && isCompilerMade(f.Symbol):
		return true
	}
	if definition := object.Definition(f.Symbol); definition != nil && definition.Visibility != objfile.Default {
		return true
	}
	if class, ok := strings.CutPrefix(f.Symbol, "_ZTI"); ok && (object == f.user.object || object.Definition("_ZTV"+class) != nil) {
		return true
	}
	choosesABI := func(define string) bool {
		return strings.Contains(define, "_GLIBCXX_USE_CXX11_ABI") || strings.Contains(define, "_GLIBCXX_DEBUG")
	}
	if cxxname.IsMangled(f.Symbol) && (slices.ContainsFunc(slices.Concat(unit.Defines, unit.Flags), choosesABI) || strings.Contains(f.Symbol, "Ss")) {
		return true
	}
	files := []string{unit.Source}
	if object == f.user.object {
		headers, _ := q.Plan.History.Headers(unit)
		files = append(files, slices.DeleteFunc(headers, func(path string) bool { return q.Plan.Relative(path) == path })...)
	}
	base := cxxname.Base(f.Symbol)
	return slices.ContainsFunc(files, func(file string) bool { return q.scanner.MentionsConditionally(file, base) })
}

// isCompilerMade reports whether a reference comes from a compiler option rather than from the source.
func isCompilerMade(symbol string) bool {
	return strings.HasPrefix(symbol, "__") || strings.HasPrefix(symbol, "GOMP_") || strings.HasPrefix(symbol, "llvm_gc")
}
