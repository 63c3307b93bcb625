package rules

import (
	"fmt"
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
	if name, rest := q.Tree.CacheVariableFor(path); name != "" {
		return "${" + name + "}" + rest
	}
	return path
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
	return distinct(edges, func(e *graph.Edge) *graph.Edge { return e })
}

func otherStops(stops []*graph.Edge) []relation {
	var related []relation
	for _, edge := range stops[1:] {
		related = append(related, relation{fmt.Sprintf("%s is %s to %s too", edge.To.Name, edge.Visibility, edge.From.Name), edge.Stack})
	}
	return related
}

// passOn opens every stop for linking only.
func (q *inquiry) passOn(stops []*graph.Edge) Remedy {
	var changes []patch.Change
	for _, edge := range stops {
		if edge.Own() {
			item := "$<LINK_ONLY:" + q.spelling(edge.To) + ">"
			changes = append(changes, patch.AddLink{Target: edge.From, Visibility: graph.Interface, Item: item, After: edge.Stack})
		} else {
			changes = append(changes, patch.MakePublic{Edge: edge})
		}
	}
	return remedy(fmt.Sprintf("pass %s on to whatever links %s", stops[0].To.Name, stops[0].From.Name), changes...)
}

func makePublic(stops []*graph.Edge) Remedy {
	var changes []patch.Change
	var titles []string
	for _, edge := range stops {
		changes, titles = append(changes, patch.MakePublic{Edge: edge}), append(titles, edge.To.Name+" PUBLIC in "+edge.From.Name)
	}
	return remedy("make "+strings.Join(titles, ", and "), changes...)
}

// linkDirectly adds an item to each of some targets.
func linkDirectly(targets []*graph.Target, item string) Remedy {
	var changes []patch.Change
	for _, target := range targets {
		visibility := graph.Private
		if target.Imported || target.Type == graph.InterfaceLibrary {
			visibility = graph.Interface
		}
		changes = append(changes, patch.AddLink{Target: target, Visibility: visibility, Item: item})
	}
	return remedy(fmt.Sprintf("link %s to %s", prose.List(names(targets), 3), item), changes...)
}

// shareImported extends a remedy that names an imported target outside the directory that imports it.
// Unless it is GLOBAL, it has no meaning there.
func shareImported(imported *graph.Target, link Remedy) (Remedy, bool) {
	elsewhere := func(change patch.Change) bool {
		add, ok := change.(patch.AddLink)
		return ok && !fspath.Within(imported.Dir, add.Target.Dir)
	}
	if imported == nil || !imported.Imported || imported.Dir == "" || !slices.ContainsFunc(link.Changes, elsewhere) {
		return Remedy{}, false
	}
	global := patch.SetProperty{Target: imported, Name: "IMPORTED_GLOBAL", Value: "TRUE"}
	return remedy(fmt.Sprintf("make %s global, and %s", imported.Name, link.Title), append([]patch.Change{global}, link.Changes...)...), true
}
