package link

import (
	"fmt"
	"path/filepath"
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/prose"
	"linkgraph/linkcheck/internal/replay"
)

var neededNotFound = rule{&diag.Rule{
	Name:    "needed-not-found",
	Command: diag.Check,
	Summary: "GNU ld cannot find a library that one of the link's shared libraries needs.",
	Explanation: `When it links a program, GNU ld opens the DT_NEEDED entries of each shared library to check that its
symbols resolve. It looks for a file named as the SONAME, and not in the -L directories. A stub such
as libcuda.so has no such file, so it must be on the line itself, which a PRIVATE edge prevents.
Before anything is compiled this is a warning, with the symbols that the sources name.`,
}, diagnoseNeededNotFound}

func diagnoseNeededNotFound(p *pass, f *failure) *cause {
	if f.User.Module == nil || f.How != replay.ByLinker && f.How != replay.BySources {
		return nil
	}
	var best *linker.MissingNeeded
	var provider *objfile.Module
	for i := range f.Link.Replay().Missing {
		missing := &f.Link.Replay().Missing[i]
		direct := slices.Contains(f.User.Module.Needed, missing.Name)
		file := p.Libraries.WithSONAME(missing.Name, p.UserAt(linker.Place{Input: missing.By}))
		if f.Kind == linker.NeededNotFound && f.Name == missing.Name || f.LacksSymbol() && file != nil && file.Defines(f.Symbol) {
			best, provider = missing, file
			break
		}
		if f.LacksSymbol() && file == nil && direct && best == nil {
			best = missing
		}
	}
	if best == nil {
		return nil
	}
	return &cause{key: keyOf(best.Name, f.User.Path), describe: func(g group) diagnostic { return describeNeeded(p, g, best, provider) }}
}

func describeNeeded(p *pass, g group, missing *linker.MissingNeeded, provider *objfile.Module) diagnostic {
	first, symbols := g[0], lists.Sorted(g.symbols())
	d := diagnostic{libraries: []string{missing.Name}, searched: missing.Tried}
	needs := fmt.Sprintf("%s needs %s from %s: %s", p.UserName(first.User), prose.Count(len(symbols), "symbol"), missing.Name, readable(symbols))
	if len(symbols) == 0 {
		needs = fmt.Sprintf("%s needs %s, and --fatal-warnings makes its absence an error.", p.UserName(first.User), missing.Name)
	}
	absent := fmt.Sprintf("No file named %s is in the %s ld searches (-v lists them).", missing.Name, prose.Count(len(missing.Tried), "place"))
	var target *graph.Target
	if mismatch := otherCPU(p, first, lists.Distinct(missing.Tried, func(dir string) string { return dir + "/" + missing.Name })); mismatch != "" {
		d.reason, absent, provider = missing.Name+" is found only for another CPU", mismatch, nil
	} else if provider != nil {
		target = p.Libraries.ProviderTarget(provider, first.User)
		if _, exists := p.Locate(filepath.Join(filepath.Dir(provider.Path), missing.Name)); exists {
			absent += " It is in " + filepath.Dir(provider.Path) + "."
		} else {
			absent = fmt.Sprintf("The stub is named %s. %s", filepath.Base(provider.Path), absent)
		}
	}
	route := routeThrough(p, first.Link.Target, first.User.Target, target)
	d.notes = []string{needs, lookup.Chain(route), absent}
	if first.How == replay.BySources {
		d.notes = append(d.notes, "Not everything is compiled yet, so the symbols are those that the sources name.")
	}
	if stops := p.Routes.Stops(g.targets(), target); len(stops) > 0 {
		d.at, d.related = stopsHere(stops[0]), otherStops(stops)
		d.fixes = []fix{p.passOn(stops), makePublic(stops)}
	} else if len(route) > 0 {
		d.at = itemOf(route[len(route)-1], "needs "+missing.Name)
	}
	if provider == nil {
		d.fixes = []fix{newFix("install " + missing.Name + ", or link the library that has this SONAME")}
		return d
	}
	d.fixes = append(d.fixes, linkNeeded(p, g, target, p.fileSpelling(provider.Path, target))...)
	return d
}

// routeThrough is the chain to a provider if there is one, and else the chain to the library that needs it.
func routeThrough(p *pass, from, user, provider *graph.Target) graph.Path {
	if route := p.Routes.Path(from, provider); route != nil {
		return route
	}
	return p.Routes.Path(from, user)
}

// linkNeeded returns the ways to put a library on the failing lines by a new edge.
func linkNeeded(p *pass, g group, target *graph.Target, item string) []fix {
	var fixes []fix
	if owner := g[0].User.Target; owner != nil && owner.Imported && p.Routes.Path(owner, target) == nil {
		// The imported target does not declare the dependency; once it does, it must also get through.
		declare := linkDirectly([]*graph.Target{owner}, item)
		if stops := p.Routes.Stops(g.targets(), owner); len(stops) > 0 {
			declare.changes = append(declare.changes, p.passOn(stops).changes...)
		}
		fixes = append(fixes, declare)
	}
	return append(fixes, linkDirectly(g.targets(), item))
}
