package rules

import (
	"fmt"
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/patch"
)

var asNeededDropped = &Rule{
	Name:    "as-needed-dropped",
	Summary: "The library is on the link line, but before the code that uses it, so --as-needed drops it.",
	Explanation: `Under --as-needed, which some distributions turn on by default, GNU ld forgets a shared library that
nothing before it needs. CMake puts linker flags and link options before the objects, so a library
given there is dropped. Give it to target_link_libraries instead.`,
	diagnose: diagnoseAsNeeded,
}

func diagnoseAsNeeded(q *inquiry, f *failure) *cause {
	if !f.lacksSymbol() || f.origin.object == nil || f.declaredHidden() {
		return nil
	}
	inputs := q.inputs(f.home)
	at := slices.IndexFunc(inputs, func(in *linker.Input) bool { return in.Dropped && q.defines(in.Path, f.Symbol) })
	if at < 0 {
		return nil
	}
	in := inputs[at]
	return &cause{key: in.Path, describe: func(g group) account {
		told := q.describeTooEarly(g, in)
		told.reason = "--as-needed drops " + q.fileName(in.Path)
		told.notes = []string{q.uses(g), fmt.Sprintf("%s defines %s, but comes earlier on the link line, where nothing needs it yet.", q.fileName(in.Path), g.it())}
		return told
	}}
}

// describeTooEarly finds what puts a library before its users, and how to have it come after them.
func (q *inquiry) describeTooEarly(g group, in *linker.Input) account {
	home := g[0].homeTarget()
	told := account{libraries: []string{in.Spelled}}
	p := &provider{target: q.targetOf(in), path: in.Path}
	if p.target != nil && q.closure(home).Has(p.target) {
		route := q.closure(home).Path(p.target)
		edge := route[len(route)-1]
		told.at = blame{stack: edge.Stack, item: edge.Item, label: "comes too early"}
		told.remedies = []Remedy{linkDirectly(q.consumers(g, p.target), q.spelling(p.target))}
		if user := g[0].origin.target; user != nil && user.Imported && user != p.target {
			told.remedies = slices.Insert(told.remedies, 0, linkDirectly([]*graph.Target{user}, q.spelling(p.target)))
		}
		return told
	}
	item := q.itemFor(p, g[0])
	link := linkDirectly(q.consumers(g, p.target), item)
	if source := q.sourceOf(home, in.Spelled); source.stack != nil {
		told.at, told.at.label = source.blame, "linker flags come before the object files"
		move := append([]patch.Change{patch.RemoveFlag{Stack: source.stack, Flag: in.Spelled}}, link.Changes...)
		told.remedies = append(told.remedies, remedy("move "+item+" from the linker flags to the libraries", move...))
	}
	told.remedies = append(told.remedies, link)
	return told
}
