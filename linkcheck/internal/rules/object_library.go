package rules

import (
	"fmt"

	"linkgraph/graph"
)

var objectLibrary = &Rule{
	Name:    "object-library-not-linked",
	Summary: "An OBJECT library's objects go only to the targets that link it directly.",
	Explanation: `Usage requirements pass along a PUBLIC edge from one OBJECT library to another, but object files do
not. The code compiles, since the headers are found, and then the link lacks the objects.`,
	diagnose: diagnoseObjectLibrary,
}

func diagnoseObjectLibrary(q *inquiry, f *failure) *cause {
	p := q.providerFor(f)
	if p == nil || p.target.Type != graph.ObjectLibrary || !q.closure(f.homeTarget()).Has(p.target) {
		return nil
	}
	route := q.closure(f.homeTarget()).Path(p.target)
	edge := route[len(route)-1]
	return &cause{key: keyOf(edge.From.Name, p.key()), describe: func(g group) account {
		return account{
			reason: fmt.Sprintf("the objects of %s do not pass through %s", p.target.Name, edge.From.Name),
			at:     itemOf(edge, "passes on settings, not objects"),
			notes:  []string{q.uses(g), q.definesIt(p, g), chain(route)},
			remedies: []remedy{
				linkDirectly(q.consumers(g, p.target), q.spelling(p.target)), linkDirectly(g.homes(), q.spelling(p.target)),
			},
		}
	}}
}
