package rules

import (
	"fmt"
	"path/filepath"
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/prose"
)

var neededNotFound = &Rule{
	Name:    "needed-not-found",
	Summary: "GNU ld cannot find a library that one of the link's shared libraries needs.",
	Explanation: `When it links a program, GNU ld opens the DT_NEEDED entries of each shared library to check that its
symbols resolve. It looks for a file named as the SONAME, and not in the -L directories. A stub such
as libcuda.so has no such file, so it must be on the line itself, which a PRIVATE edge prevents.
Before anything is compiled this is a warning, with the symbols that the sources name.`,
	diagnose: diagnoseNeededNotFound,
}

func diagnoseNeededNotFound(q *inquiry, f *failure) *cause {
	if f.link.Troubled == nil || f.user.shared == nil || f.stage != byLinker && f.stage != bySources {
		return nil
	}
	var best *linker.MissingNeeded
	var provider *objfile.Module
	for i := range f.link.Troubled.Missing {
		missing := &f.link.Troubled.Missing[i]
		direct := slices.Contains(f.user.shared.Needed, missing.Name)
		file := q.withSONAME(missing.Name, q.userAt(linker.Place{Input: missing.By}))
		if f.Kind == linker.NeededNotFound && f.Name == missing.Name || f.lacksSymbol() && file != nil && file.Defines(f.Symbol) {
			best, provider = missing, file
			break
		}
		if f.lacksSymbol() && file == nil && direct && best == nil {
			best = missing
		}
	}
	if best == nil {
		return nil
	}
	return &cause{key: keyOf(best.Name, f.user.path), describe: func(g group) account { return q.describeNeeded(g, best, provider) }}
}

func (q *inquiry) describeNeeded(g group, missing *linker.MissingNeeded, provider *objfile.Module) account {
	first, symbols := g[0], sorted(g.symbols())
	told := account{libraries: []string{missing.Name}, searched: missing.Tried}
	needs := fmt.Sprintf("%s needs %s from %s: %s", q.userName(first.user), prose.Count(len(symbols), "symbol"), missing.Name, readable(symbols))
	if len(symbols) == 0 {
		needs = fmt.Sprintf("%s needs %s, and --fatal-warnings makes its absence an error.", q.userName(first.user), missing.Name)
	}
	absent := fmt.Sprintf("No file named %s is in the %s ld searches (-v lists them).", missing.Name, prose.Count(len(missing.Tried), "place"))
	var target *graph.Target
	if provider != nil {
		target = q.providerTarget(provider, first.user)
		if _, exists := q.Locate(filepath.Join(filepath.Dir(provider.Path), missing.Name)); exists {
			absent += " It is in " + filepath.Dir(provider.Path) + "."
		} else {
			absent = fmt.Sprintf("The stub is named %s. %s", filepath.Base(provider.Path), absent)
		}
	}
	route := q.routeThrough(first.link.Target, first.user.target, target)
	told.notes = []string{needs, chain(route), absent}
	if first.stage == bySources {
		told.notes = append(told.notes, "Not everything is compiled yet, so the symbols are those that the sources name.")
	}
	if stops := q.stops(g.targets(), target); len(stops) > 0 {
		told.at, told.related = stopsHere(stops[0]), otherStops(stops)
		told.remedies = []remedy{q.passOn(stops), makePublic(stops)}
	} else if len(route) > 0 {
		told.at = itemOf(route[len(route)-1], "needs "+missing.Name)
	}
	if provider == nil {
		told.remedies = []remedy{newRemedy("install " + missing.Name + ", or link the library that has this SONAME")}
		return told
	}
	told.remedies = append(told.remedies, q.linkNeeded(g, target, q.fileSpelling(provider.Path, target))...)
	return told
}

// routeThrough is the chain to a provider if there is one, and else the chain to the library that needs it.
func (q *inquiry) routeThrough(from, user, provider *graph.Target) graph.Path {
	if route := q.path(from, provider); route != nil {
		return route
	}
	return q.path(from, user)
}

// linkNeeded returns the ways to put a library on the failing lines by a new edge.
func (q *inquiry) linkNeeded(g group, target *graph.Target, item string) []remedy {
	var remedies []remedy
	if owner := g[0].user.target; owner != nil && owner.Imported && q.path(owner, target) == nil {
		// The imported target does not declare the dependency; once it does, it must also get through.
		declare := linkDirectly([]*graph.Target{owner}, item)
		if stops := q.stops(g.targets(), owner); len(stops) > 0 {
			declare.changes = append(declare.changes, q.passOn(stops).changes...)
		}
		remedies = append(remedies, declare)
	}
	return append(remedies, linkDirectly(g.targets(), item))
}
