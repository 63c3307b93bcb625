package rules

import (
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/sourcescan"
)

var privateDependency = &Rule{
	Name:    "private-dependency",
	Summary: "The provider is in the graph, but an edge on the way does not pass it on.",
	Explanation: `A shared library's PRIVATE dependencies stay off the link lines of its users, and a linker takes no
definition from a library that is only needed indirectly. If the user's own source names the symbol,
it should link the provider. If the use comes from a header, the edge should be PUBLIC.`,
	diagnose: diagnosePrivate,
}

func diagnosePrivate(q *inquiry, f *failure) *cause {
	p := q.providerFor(f)
	if p == nil && f.lacksSymbol() && f.origin.object != nil {
		p = q.providerOnDisk(f)
	}
	if p == nil || !q.builds(f.origin.target) {
		return nil
	}
	from := f.origin.target
	if len(q.path(from, p.target).Stops()) == 0 {
		return nil
	}
	edge := q.stops([]*graph.Target{from}, p.target)[0]
	return &cause{key: keyOf(edge.From.Name, edge.To.Name, p.key()), describe: func(g group) account {
		stops := q.stops(distinct(g, func(f *failure) *graph.Target { return f.origin.target }), p.target)
		direct, public := linkDirectly(q.consumers(g, p.target), q.spelling(p.target)), makePublic(stops)
		told := account{
			reason: g.subject() + g.verb(" is", " are") + " out of reach", at: stopsHere(stops[0]), related: otherStops(stops),
			notes: []string{q.uses(g), q.definesIt(p, g), chain(q.path(from, p.target))},
		}
		switch {
		case !edge.Own() && edge.From.Type == graph.Executable:
			told.remedies = []remedy{newRemedy("link it to "+edge.From.Name+" itself", patch.Rescope{Stack: edge.Stack, Item: edge.Item, To: graph.Private}), direct}
		case !edge.Own() || !slices.ContainsFunc(g, q.namesItself):
			// The use comes from a header, so the dependency is part of that library's interface.
			told.remedies = []remedy{public, direct}
		case len(direct.changes) > len(public.changes):
			told.remedies = []remedy{public, direct} // the smaller edit
		default:
			told.remedies = []remedy{direct, public}
		}
		return told
	}}
}

// namesItself reports whether the source file spells the symbol out, rather than getting it from a header.
func (q *inquiry) namesItself(f *failure) bool {
	if f.origin.object == nil {
		return false
	}
	compiled, _ := q.ObjectAt(f.origin.object.Path)
	if compiled.Unit == nil {
		return false
	}
	base := cxxname.Base(f.Symbol)
	mentions := q.scanner.Mentions([]sourcescan.Unit{{Source: compiled.Unit.Source}}, func(name string) bool { return name == base })
	return len(mentions) > 0 && mentions[0].File == compiled.Unit.Source
}
