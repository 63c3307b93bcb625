package link

import (
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/sourcescan"
)

var privateDependency = rule{&diag.Rule{
	Name:    "private-dependency",
	Command: diag.Check,
	Summary: "The provider is in the graph, but an edge on the way does not pass it on.",
	Explanation: `A shared library's PRIVATE dependencies stay off the link lines of its users, and a linker takes no
definition from a library that is only needed indirectly. If the user's own source names the symbol,
it should link the provider. If the use comes from a header, the edge should be PUBLIC.`,
}, diagnosePrivate}

func diagnosePrivate(p *pass, f *failure) *cause {
	provider := p.Providers.For(f)
	if provider == nil && f.LacksSymbol() && f.Origin.Object != nil {
		provider = p.Providers.OnDisk(f)
	}
	if provider == nil || !p.Builds(f.Origin.Target) {
		return nil
	}
	from := f.Origin.Target
	if len(p.Routes.Path(from, provider.Target).Stops()) == 0 {
		return nil
	}
	edge := p.Routes.Stops([]*graph.Target{from}, provider.Target)[0]
	return &cause{key: keyOf(edge.From.Name, edge.To.Name, provider.Key()), describe: func(g group) diagnostic {
		stops := p.Routes.Stops(lists.Distinct(g, func(f *failure) *graph.Target { return f.Origin.Target }), provider.Target)
		direct, public := linkDirectly(p.consumers(g, provider.Target), p.spelling(provider.Target)), makePublic(stops)
		d := diagnostic{
			reason: g.subject() + g.verb(" is", " are") + " out of reach", at: stopsHere(stops[0]), related: otherStops(stops),
			notes: []string{p.uses(g), p.definesIt(provider, g), lookup.Chain(p.Routes.Path(from, provider.Target))},
		}
		switch {
		case !edge.Own() && edge.From.Type == graph.Executable:
			d.fixes = []fix{newFix("link it to "+edge.From.Name+" itself", patch.Rescope{Stack: edge.Stack, Item: edge.Item, To: graph.Private}), direct}
		case !edge.Own() || !slices.ContainsFunc(g, func(f *failure) bool { return namesItself(p, f) }):
			// The use comes from a header, so the dependency is part of that library's interface.
			d.fixes = []fix{public, direct}
		case len(direct.changes) > len(public.changes):
			d.fixes = []fix{public, direct} // the smaller edit
		default:
			d.fixes = []fix{direct, public}
		}
		return d
	}}
}

// namesItself reports whether the source file spells the symbol out, rather than getting it from a header.
func namesItself(p *pass, f *failure) bool {
	if f.Origin.Object == nil {
		return false
	}
	compiled, _ := p.ObjectAt(f.Origin.Object.Path)
	if compiled.Unit == nil {
		return false
	}
	base := cxxname.Base(f.Symbol)
	mentions := p.Objects.Scanner.Mentions([]sourcescan.Unit{{Source: compiled.Unit.Source}}, func(name string) bool { return name == base })
	return len(mentions) > 0 && mentions[0].File == compiled.Unit.Source
}
