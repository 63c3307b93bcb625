package rules

import (
	"fmt"
	"path/filepath"
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/memo"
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
	var provider *objfile.Shared
	for i := range f.link.Troubled.Missing {
		missing := &f.link.Troubled.Missing[i]
		direct := slices.Contains(f.user.shared.Needed, missing.Name)
		file := q.fileFor(missing.Name, q.userAt(linker.Place{Input: missing.By}))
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
	return &cause{key: best.Name + "\x00" + f.user.path, describe: func(g group) account { return q.describeNeeded(g, best, provider) }}
}

func (q *inquiry) describeNeeded(g group, missing *linker.MissingNeeded, provider *objfile.Shared) account {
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
		told.remedies = []Remedy{q.passOn(stops), makePublic(stops)}
	} else if len(route) > 0 {
		last := route[len(route)-1]
		told.at = blame{stack: last.Stack, item: last.Item, label: "needs " + missing.Name}
	}
	if provider == nil {
		told.remedies = []Remedy{remedy("install " + missing.Name + ", or link the library that has this SONAME")}
		return told
	}
	item := q.pathSpelling(provider.Path)
	if target != nil {
		item = q.spelling(target)
	}
	if owner := first.user.target; owner != nil && owner.Imported && q.path(owner, target) == nil {
		// The imported target does not declare the dependency; once it does, it must also get through.
		declare := linkDirectly([]*graph.Target{owner}, item)
		if stops := q.stops(g.targets(), owner); len(stops) > 0 {
			declare.Changes = append(declare.Changes, q.passOn(stops).Changes...)
		}
		told.remedies = append(told.remedies, declare)
	}
	told.remedies = append(told.remedies, linkDirectly(g.targets(), item))
	return told
}

// routeThrough is the chain to a provider if there is one, and else the chain to the library that needs it.
func (q *inquiry) routeThrough(from, user, provider *graph.Target) graph.Path {
	if route := q.path(from, provider); route != nil {
		return route
	}
	return q.path(from, user)
}

// providerTarget also finds the raw -l item by which the user's own link got the library.
func (q *inquiry) providerTarget(provider *objfile.Shared, u user) *graph.Target {
	if replay := q.Detail(q.LinkOf(u.target)); replay != nil {
		for _, in := range replay.Inputs {
			if in.Shared() == provider {
				return q.targetOf(in)
			}
		}
	}
	return q.TargetAt(provider.Path)
}

// fileFor finds a library with this SONAME, under whatever name: on the link line of the library that
// needs it, among the project's targets, or beside that library.
func (q *inquiry) fileFor(soname string, u user) *objfile.Shared {
	return memo.Get(&q.bySONAME, [2]string{soname, u.path}, func() *objfile.Shared {
		if replay := q.Detail(q.LinkOf(u.target)); replay != nil {
			for _, in := range replay.Inputs {
				if in.Shared() != nil && in.NeededName() == soname {
					return in.Shared()
				}
			}
		}
		var candidates []string
		for _, target := range q.graph.Targets() {
			if target.File != "" && target.Type != graph.StaticLibrary && target.Type != graph.Executable {
				candidates = append(candidates, target.File, filepath.Join(filepath.Dir(target.File), soname))
			}
		}
		for _, candidate := range append(candidates, filepath.Join(filepath.Dir(u.path), soname)) {
			if shared, ok := library.FileAt(q.Forecast, candidate).(*objfile.Shared); ok && (shared.SONAME == soname || filepath.Base(candidate) == soname) {
				return shared
			}
		}
		return nil
	})
}
