package link

import (
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/replay"
)

var sharedInStatic = rule{&diag.Rule{
	Name:    "shared-library-in-static-link",
	Command: diag.Check,
	Summary: "A link with -static or -Bstatic is given a shared library by its path.",
	Explanation: `-static changes which file -lNAME finds, but CMake names targets and the results of find_library by
their full paths. The linker then has a shared library that it may not use.`,
}, diagnoseSharedInStatic}

func diagnoseSharedInStatic(p *pass, f *failure) *cause {
	if f.How != replay.ByLinker || f.Kind != linker.SharedInStaticLink {
		return nil
	}
	return &cause{key: f.User.Path, describe: func(group) diagnostic {
		static := p.Commands.SourceOf(f.Link.Target, "-Bstatic")
		if static.Stack == nil {
			static = p.Commands.SourceOf(f.Link.Target, "-static")
		}
		d := diagnostic{
			reason: p.FileName(f.User.Path) + " is a shared library, but the link is static", libraries: []string{f.Problem.User.Input.Spelled},
			at: p.edgeTo(f.Link.Target, f.User.Target), notes: []string{lookup.Chain(p.Routes.Path(f.Link.Target, f.User.Target))},
			related: []relation{{"the link is made static here", static.Stack}},
			fixes:   []fix{newFix("link its static form: set CMAKE_FIND_LIBRARY_SUFFIXES to .a before find_library, and clear the cached result")},
		}
		if p.Builds(f.User.Target) {
			d.fixes = []fix{newFix("build " + f.User.Target.Name + " as STATIC, or link dynamically")}
		}
		return d
	}}
}
