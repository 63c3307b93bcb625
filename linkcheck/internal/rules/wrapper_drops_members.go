package rules

import (
	"fmt"
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/patch"
)

var wrapperDropsMembers = &Rule{
	Name:    "wrapper-drops-members",
	Summary: "A shared library wraps an archive, but takes only the members that it uses itself.",
	Explanation: `A shared library takes from an archive only the members that resolve its own references, as any link
does. The rest of the archive is not in it, however public their headers are.`,
	diagnose: diagnoseWrapper,
}

func diagnoseWrapper(q *inquiry, f *failure) *cause {
	p := q.providerFor(f)
	if p == nil || p.target.Type != graph.StaticLibrary {
		return nil
	}
	route := q.path(f.homeTarget(), p.target)
	stops := route.Stops()
	if len(stops) != 1 || stops[0].To != p.target || stops[0].From.Type != graph.SharedLibrary || !stops[0].Own() {
		return nil
	}
	edge := stops[0]
	return &cause{key: keyOf(edge.From.Name, p.key()), describe: func(g group) account {
		direct := linkDirectly(q.consumers(g, p.target), q.spelling(p.target))
		told := account{
			reason: fmt.Sprintf("%s leaves out the part of %s that defines %s", edge.From.Name, p.target.Name, g.subject()),
			at:     itemOf(edge, "only the members that "+edge.From.Name+" uses"),
			notes:  []string{q.uses(g), q.definesIt(p, g), chain(route)}, remedies: []remedy{direct},
		}
		if !q.Plan.CMakeAtLeast("3.24") {
			return told
		}
		whole := newRemedy("put all of "+p.target.Name+" into "+edge.From.Name,
			patch.ReplaceItem{Stack: edge.Stack, Old: edge.Item, New: "$<LINK_LIBRARY:WHOLE_ARCHIVE," + edge.Item + ">"})
		// A library that takes nothing from the archive can only be there to pass it on.
		if slices.ContainsFunc(q.inputs(q.LinkOf(edge.From)), func(in *linker.Input) bool { return q.TargetAt(in.Path) == p.target && in.Pulled > 0 }) {
			told.remedies = []remedy{direct, whole}
		} else {
			told.remedies = []remedy{whole, direct}
		}
		return told
	}}
}
