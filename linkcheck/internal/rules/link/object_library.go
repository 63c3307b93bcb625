package link

import (
	"fmt"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/lookup"
)

var objectLibrary = rule{&diag.Rule{
	Name:    "object-library-not-linked",
	Command: diag.Check,
	Summary: "An OBJECT library's objects go only to the targets that link it directly.",
	Explanation: `Usage requirements pass along a PUBLIC edge from one OBJECT library to another, but object files do
not. The code compiles, since the headers are found, and then the link lacks the objects.`,
}, diagnoseObjectLibrary}

func diagnoseObjectLibrary(p *pass, f *failure) *cause {
	provider := p.Providers.For(f)
	if provider == nil || provider.Target.Type != graph.ObjectLibrary || !p.Routes.Closure(f.Home.Target).Has(provider.Target) {
		return nil
	}
	route := p.Routes.Closure(f.Home.Target).Path(provider.Target)
	edge := route[len(route)-1]
	return &cause{key: keyOf(edge.From.Name, provider.Key()), describe: func(g group) diagnostic {
		return diagnostic{
			reason: fmt.Sprintf("the objects of %s do not pass through %s", provider.Target.Name, edge.From.Name),
			at:     itemOf(edge, "passes on settings, not objects"),
			notes:  []string{p.uses(g), p.definesIt(provider, g), lookup.Chain(route)},
			fixes: []fix{
				linkDirectly(p.consumers(g, provider.Target), p.spelling(provider.Target)), linkDirectly(g.homes(), p.spelling(provider.Target)),
			},
		}
	}}
}
