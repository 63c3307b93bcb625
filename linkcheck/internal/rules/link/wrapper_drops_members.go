package link

import (
	"fmt"
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/patch"
)

var wrapperDropsMembers = rule{&diag.Rule{
	Name:    "wrapper-drops-members",
	Command: diag.Check,
	Summary: "A shared library wraps an archive, but takes only the members that it uses itself.",
	Explanation: `A shared library takes from an archive only the members that resolve its own references, as any link
does. The rest of the archive is not in it, however public their headers are.`,
}, diagnoseWrapper}

func diagnoseWrapper(p *pass, f *failure) *cause {
	provider := p.Providers.For(f)
	if provider == nil || provider.Target.Type != graph.StaticLibrary {
		return nil
	}
	route := p.Routes.Path(f.Home.Target, provider.Target)
	stops := route.Stops()
	if len(stops) != 1 || stops[0].To != provider.Target || stops[0].From.Type != graph.SharedLibrary || !stops[0].Own() {
		return nil
	}
	edge := stops[0]
	return &cause{key: keyOf(edge.From.Name, provider.Key()), describe: func(g group) diagnostic {
		direct := linkDirectly(p.consumers(g, provider.Target), p.spelling(provider.Target))
		d := diagnostic{
			reason: fmt.Sprintf("%s leaves out the part of %s that defines %s", edge.From.Name, provider.Target.Name, g.subject()),
			at:     itemOf(edge, "only the members that "+edge.From.Name+" uses"),
			notes:  []string{p.uses(g), p.definesIt(provider, g), lookup.Chain(route)}, fixes: []fix{direct},
		}
		if !p.Plan.CMakeAtLeast("3.24") {
			return d
		}
		whole := newFix("put all of "+provider.Target.Name+" into "+edge.From.Name,
			patch.ReplaceItem{Stack: edge.Stack, Old: edge.Item, New: "$<LINK_LIBRARY:WHOLE_ARCHIVE," + edge.Item + ">"})
		// A library that takes nothing from the archive can only be there to pass it on.
		if slices.ContainsFunc(p.LinkOf(edge.From).Inputs(), func(in *linker.Input) bool { return p.TargetAt(in.Path) == provider.Target && in.Pulled > 0 }) {
			d.fixes = []fix{direct, whole}
		} else {
			d.fixes = []fix{whole, direct}
		}
		return d
	}}
}
