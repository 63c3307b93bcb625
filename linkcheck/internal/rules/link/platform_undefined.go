package link

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/platform"
	"linkgraph/linkcheck/internal/prose"
)

var platformUndefined = platformRule{&diag.Rule{
	Name:    "platform-undefined",
	Command: diag.Platform,
	Summary: "A shared library or module leaves a symbol undefined, which only ELF's linkers allow.",
	Explanation: `On Linux the loader finds such a symbol in whatever else is loaded. A DLL or a Mach-O library records
which file each import comes from, so that file must be on its own link line: a library that it reaches only
through a PRIVATE edge, or that only the program links, does not count.`,
}, func(_ *pass, problem *platform.Problem) string {
	if problem.Provider == nil {
		return problem.Link.Target.Name
	}
	return keyOf("from", problem.Provider.Key())
}, describeUndefinedThere}

func describeUndefinedThere(p *pass, ps problems) diagnostic {
	g, provider := ps.failures(), ps[0].Provider
	d := diagnostic{reason: g.subject() + g.verb(" is", " are") + " left undefined", at: p.lastLinkOf(g[0].Link.Target), notes: []string{p.uses(g)}}
	switch {
	case provider == nil:
		d.notes = append(d.notes, "Nothing that the project builds or names defines "+g.it()+".")
		d.fixes = []fix{newFix("link the library that defines " + g.it())}
	case provider.Unit != nil && provider.Target.Type == graph.Executable:
		d.notes = append(d.notes, p.definesIt(provider, g))
		d.fixes = p.linkToHost(g, provider.Target)
	case provider.Unit != nil && (provider.Target.Type == graph.ModuleLibrary || p.Routes.ClosesCycle(g[0].Link.Target, provider.Target)):
		d.notes = append(d.notes, p.definesIt(provider, g))
		d.fixes = []fix{newFix("move " + g.it() + " into a library that both can link")}
	default:
		d.notes = append(d.notes, p.definesIt(provider, g), lookup.Chain(p.Routes.Path(g[0].Link.Target, provider.Target)))
		d.fixes = []fix{linkDirectly(p.consumers(g, provider.Target), p.itemFor(provider, g[0]))}
	}
	d.fixes = append(d.fixes, lookUpAtLoad(ps)...)
	return d
}

// linkToHost makes a program the import library, or the bundle loader, of its plugins.
func (p *pass) linkToHost(g group, host *graph.Target) []fix {
	if slices.ContainsFunc(g.targets(), func(library *graph.Target) bool {
		return library.Type != graph.ModuleLibrary || p.Routes.ClosesCycle(library, host)
	}) {
		return []fix{newFix("move " + g.it() + " into a library that both can link")}
	}
	link := linkDirectly(g.targets(), p.spelling(host))
	return []fix{newFix("let "+host.Name+" export symbols, and "+link.title, append(link.changes, patch.SetProperty{Target: host, Name: "ENABLE_EXPORTS", Value: "ON"})...)}
}

// lookUpAtLoad asks for ELF's behaviour, which Windows cannot give.
func lookUpAtLoad(ps problems) []fix {
	if len(ps[0].Systems) > 1 || !ps.on(platform.Apple) {
		return nil
	}
	leave := newFix("leave " + ps.failures().it() + " to the loader, with -undefined dynamic_lookup")
	for _, target := range ps.failures().targets() {
		leave.changes = append(leave.changes, patch.AddLinkOption{Target: target, Visibility: graph.Private, Option: "$<$<PLATFORM_ID:Darwin>:LINKER:-undefined,dynamic_lookup>"})
	}
	return []fix{leave}
}

var platformCycle = platformRule{&diag.Rule{
	Name:    "platform-cycle",
	Command: diag.Platform,
	Summary: "Shared libraries need each other.",
	Explanation: `On Linux one of them can leave the other's symbols to the loader. On Windows and macOS each would have
to be linked before the other, and CMake refuses a cycle of edges among shared libraries.`,
}, func(_ *pass, problem *platform.Problem) string {
	return keyOf(lists.Sorted(names(problem.Ring))...)
}, func(p *pass, ps problems) diagnostic {
	g, ring := ps.failures(), names(ps[0].Ring)
	d := diagnostic{
		reason: prose.List(lists.Sorted(ring), 4) + " need each other", at: p.lastLinkOf(g[0].Link.Target),
		notes: []string{p.uses(g), strings.Join(append(ring, ring[0]), " -> ")},
		fixes: []fix{newFix(fmt.Sprintf("merge %s, or move what they share into a library that each links", prose.List(lists.Sorted(ring), 4)))},
	}
	d.fixes = append(d.fixes, lookUpAtLoad(ps)...)
	return d
}}
