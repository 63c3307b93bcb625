package rules

import (
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
)

// This file holds what the rules about the order of a link line share.

// describeTooEarly finds what puts a library before its users, and how to have it come after them.
func (q *inquiry) describeTooEarly(g group, in *linker.Input) account {
	home := g[0].homeTarget()
	told := account{libraries: []string{in.Spelled}}
	p := &provider{target: q.targetOf(in), path: in.Path}
	if p.target != nil && q.closure(home).Has(p.target) {
		route := q.closure(home).Path(p.target)
		told.at = itemOf(route[len(route)-1], "comes too early")
		told.remedies = []remedy{linkDirectly(q.consumers(g, p.target), q.spelling(p.target))}
		if user := g[0].origin.target; user != nil && user.Imported && user != p.target {
			told.remedies = slices.Insert(told.remedies, 0, linkDirectly([]*graph.Target{user}, q.spelling(p.target)))
		}
		return told
	}
	item := q.itemFor(p, g[0])
	link := linkDirectly(q.consumers(g, p.target), item)
	if source := q.sourceOf(home, in.Spelled); source.stack != nil {
		told.at, told.at.label = source.blame, "linker flags come before the object files"
		move := append([]patch.Change{patch.RemoveFlag{Stack: source.stack, Flag: in.Spelled}}, link.changes...)
		told.remedies = append(told.remedies, newRemedy("move "+item+" from the linker flags to the libraries", move...))
	}
	told.remedies = append(told.remedies, link)
	return told
}

// passedArchive returns an archive on the line that has a member for the symbol, or nil.
func (q *inquiry) passedArchive(f *failure) *linker.Input {
	if !f.lacksSymbol() || f.origin.object == nil {
		return nil
	}
	for _, in := range q.inputs(f.home) {
		if archive, ok := in.File.(*objfile.Archive); ok {
			if member := archive.Definer(f.Symbol); member != nil && (member.IR != objfile.GCCSlim || f.home.Linker.Kind != linker.LLD) && f.Version == "" {
				return in
			}
		}
	}
	return nil
}
