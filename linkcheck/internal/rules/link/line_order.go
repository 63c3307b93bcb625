package link

import (
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
)

// This file holds what the rules about the order of a link line share.

// describeTooEarly finds what puts a library before its users, and how to have it come after them.
func describeTooEarly(p *pass, g group, in *linker.Input) diagnostic {
	home := g[0].Home.Target
	d := diagnostic{libraries: []string{in.Spelled}}
	provider := &lookup.Provider{Target: p.Libraries.TargetOf(in), Path: in.Path}
	if provider.Target != nil && p.Routes.Closure(home).Has(provider.Target) {
		route := p.Routes.Closure(home).Path(provider.Target)
		d.at = itemOf(route[len(route)-1], "comes too early")
		d.fixes = []fix{linkDirectly(p.consumers(g, provider.Target), p.spelling(provider.Target))}
		if user := g[0].Origin.Target; user != nil && user.Imported && user != provider.Target {
			d.fixes = slices.Insert(d.fixes, 0, linkDirectly([]*graph.Target{user}, p.spelling(provider.Target)))
		}
		return d
	}
	item := p.itemFor(provider, g[0])
	link := linkDirectly(p.consumers(g, provider.Target), item)
	if source := p.Commands.SourceOf(home, in.Spelled); source.Stack != nil {
		d.at, d.at.Label = source.Blame, "linker flags come before the object files"
		move := append([]patch.Change{patch.RemoveFlag{Stack: source.Stack, Flag: in.Spelled}}, link.changes...)
		d.fixes = append(d.fixes, newFix("move "+item+" from the linker flags to the libraries", move...))
	}
	d.fixes = append(d.fixes, link)
	return d
}

// passedArchive returns an archive on the line that has a member for the symbol, or nil.
func passedArchive(f *failure) *linker.Input {
	if !f.LacksSymbol() || f.Origin.Object == nil {
		return nil
	}
	for _, in := range f.Home.Inputs() {
		if archive, ok := in.File.(*objfile.Archive); ok {
			if member := library.Member(archive, f.Symbol); member != nil && (member.IR != objfile.GCCSlim || f.Home.Linker.Kind != linker.LLD) && f.Version == "" {
				return in
			}
		}
	}
	return nil
}
