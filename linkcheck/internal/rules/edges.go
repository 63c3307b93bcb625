package rules

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
)

// This file holds the changes to edges that several rules propose.

// spelling is how a listfile should name a target: by the alias that the project already links it by.
func (q *inquiry) spelling(target *graph.Target) string {
	for _, edge := range q.graph.To(target) {
		for _, alias := range target.Aliases {
			if edge.Item == alias {
				return alias
			}
		}
	}
	if len(target.Aliases) == 1 && strings.Contains(target.Aliases[0], "::") && len(q.graph.To(target)) == 0 {
		return target.Aliases[0]
	}
	if target.Type == graph.RawPath {
		return q.pathSpelling(target.File)
	}
	return target.Name
}

// pathSpelling avoids writing a path of this machine where a variable holds it.
func (q *inquiry) pathSpelling(path string) string {
	if name, rest := q.Plan.CacheVariableFor(path); name != "" {
		return "${" + name + "}" + rest
	}
	return path
}

// fileSpelling names a file by its target, if it has one.
func (q *inquiry) fileSpelling(path string, target *graph.Target) string {
	if target != nil {
		return q.spelling(target)
	}
	return q.pathSpelling(path)
}

// stops returns the edges that keep a provider off the link lines of some targets, nearest the provider first.
func (q *inquiry) stops(from []*graph.Target, provider *graph.Target) []*graph.Edge {
	var edges []*graph.Edge
	for _, target := range from {
		stops := q.path(target, provider).Stops()
		for i := range stops {
			edges = append(edges, stops[len(stops)-1-i])
		}
	}
	return unique(edges)
}

func otherStops(stops []*graph.Edge) []relation {
	var related []relation
	for _, edge := range stops[1:] {
		related = append(related, relation{fmt.Sprintf("%s is %s to %s too", edge.To.Name, edge.Visibility, edge.From.Name), edge.Stack})
	}
	return related
}

// passOn opens every stop for linking only.
func (q *inquiry) passOn(stops []*graph.Edge) remedy {
	var changes []patch.Change
	for _, edge := range stops {
		if edge.Own() {
			item := "$<LINK_ONLY:" + q.spelling(edge.To) + ">"
			changes = append(changes, patch.AddLink{Target: edge.From, Visibility: graph.Interface, Item: item, After: edge.Stack})
		} else {
			changes = append(changes, patch.MakePublic{Edge: edge})
		}
	}
	return newRemedy(fmt.Sprintf("pass %s on to whatever links %s", stops[0].To.Name, stops[0].From.Name), changes...)
}

func makePublic(stops []*graph.Edge) remedy {
	var changes []patch.Change
	var titles []string
	for _, edge := range stops {
		changes, titles = append(changes, patch.MakePublic{Edge: edge}), append(titles, edge.To.Name+" PUBLIC in "+edge.From.Name)
	}
	return newRemedy("make "+strings.Join(titles, ", and "), changes...)
}

// linkDirectly adds an item to each of some targets.
func linkDirectly(targets []*graph.Target, item string) remedy {
	var changes []patch.Change
	for _, target := range targets {
		changes = append(changes, patch.AddLink{Target: target, Visibility: graph.Private, Item: item})
	}
	return newRemedy(fmt.Sprintf("link %s to %s", prose.List(names(targets), 3), item), changes...)
}

// shareImported extends a remedy that names an imported target outside the directory that imports it.
// Unless it is GLOBAL, it has no meaning there.
func shareImported(imported *graph.Target, link remedy) (remedy, bool) {
	elsewhere := func(change patch.Change) bool {
		add, ok := change.(patch.AddLink)
		return ok && !fspath.Within(imported.Dir, add.Target.Dir)
	}
	if imported == nil || !imported.Imported || imported.Dir == "" || !slices.ContainsFunc(link.changes, elsewhere) {
		return remedy{}, false
	}
	global := patch.SetProperty{Target: imported, Name: "IMPORTED_GLOBAL", Value: "TRUE"}
	return newRemedy(fmt.Sprintf("make %s global, and %s", imported.Name, link.title), append([]patch.Change{global}, link.changes...)...), true
}

// itemFor is how a listfile should name a provider.
func (q *inquiry) itemFor(p *provider, f *failure) string {
	if p.target == nil && slices.Contains(q.searchDirs(f), filepath.Dir(p.path)) {
		return bareName(p.path)
	}
	return q.fileSpelling(p.path, p.target)
}

// consumers returns the targets that should link a provider: those whose code uses it. An object
// library's objects go only into the file of the target that links it, so then it is that target.
func (q *inquiry) consumers(g group, p *graph.Target) []*graph.Target {
	return distinct(g, func(f *failure) *graph.Target {
		choices := []*graph.Target{f.origin.target, q.TargetAt(f.origin.path), f.homeTarget()}
		if p != nil && p.Type == graph.ObjectLibrary {
			choices = choices[1:]
		}
		for _, choice := range choices {
			if q.builds(choice) && choice != p && (choice.Type != graph.ObjectLibrary || p == nil || p.Type != graph.ObjectLibrary) && !q.closesCycle(choice, p) {
				return choice
			}
		}
		return f.link.Target
	})
}

// closesCycle reports whether an edge would make a cycle that CMake rejects: any but one among archives.
func (q *inquiry) closesCycle(from, to *graph.Target) bool {
	return slices.ContainsFunc(q.path(to, from), func(e *graph.Edge) bool {
		return e.From.Type != graph.StaticLibrary || e.To.Type != graph.StaticLibrary
	})
}

// keepLoaded makes a library a direct DT_NEEDED of programs that do not call it themselves.
func (q *inquiry) keepLoaded(programs []*graph.Target, provider *graph.Target, item string) remedy {
	keep := newRemedy("have " + prose.List(names(programs), 3) + " load " + item + " directly")
	for _, program := range programs {
		if !q.closure(program).Has(provider) {
			keep.changes = append(keep.changes, linkDirectly([]*graph.Target{program}, item).changes...)
		}
		keep.changes = append(keep.changes, patch.AddLinkOption{Target: program, Visibility: graph.Private, Option: "LINKER:--no-as-needed"})
	}
	return keep
}
