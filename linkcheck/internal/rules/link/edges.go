package link

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
)

// This file holds the changes to edges that several rules propose.

// spelling is how a listfile should name a target: by the alias that the project already links it by.
func (p *pass) spelling(target *graph.Target) string {
	for _, edge := range p.Plan.Graph.To(target) {
		for _, alias := range target.Aliases {
			if edge.Item == alias {
				return alias
			}
		}
	}
	if len(target.Aliases) == 1 && strings.Contains(target.Aliases[0], "::") && len(p.Plan.Graph.To(target)) == 0 {
		return target.Aliases[0]
	}
	if target.Type == graph.RawPath {
		return p.pathSpelling(target.File)
	}
	return target.Name
}

// pathSpelling avoids writing a path of this machine where a variable holds it.
func (p *pass) pathSpelling(path string) string {
	if name, rest := p.Plan.CacheVariableFor(path); name != "" {
		return "${" + name + "}" + rest
	}
	return path
}

// fileSpelling names a file by its target, if it has one.
func (p *pass) fileSpelling(path string, target *graph.Target) string {
	if target != nil {
		return p.spelling(target)
	}
	return p.pathSpelling(path)
}

func otherStops(stops []*graph.Edge) []relation {
	var related []relation
	for _, edge := range stops[1:] {
		related = append(related, relation{fmt.Sprintf("%s is %s to %s too", edge.To.Name, edge.Visibility, edge.From.Name), edge.Stack})
	}
	return related
}

// passOn opens every stop for linking only.
func (p *pass) passOn(stops []*graph.Edge) fix {
	var changes []patch.Change
	for _, edge := range stops {
		if edge.Own() {
			item := "$<LINK_ONLY:" + p.spelling(edge.To) + ">"
			changes = append(changes, patch.AddLink{Target: edge.From, Visibility: graph.Interface, Item: item, After: edge.Stack})
		} else {
			changes = append(changes, patch.MakePublic{Edge: edge})
		}
	}
	return newFix(fmt.Sprintf("pass %s on to whatever links %s", stops[0].To.Name, stops[0].From.Name), changes...)
}

func makePublic(stops []*graph.Edge) fix {
	var changes []patch.Change
	var titles []string
	for _, edge := range stops {
		changes, titles = append(changes, patch.MakePublic{Edge: edge}), append(titles, edge.To.Name+" PUBLIC in "+edge.From.Name)
	}
	return newFix("make "+strings.Join(titles, ", and "), changes...)
}

// linkDirectly adds an item to each of some targets.
func linkDirectly(targets []*graph.Target, item string) fix {
	var changes []patch.Change
	for _, target := range targets {
		changes = append(changes, patch.AddLink{Target: target, Visibility: graph.Private, Item: item})
	}
	return newFix(fmt.Sprintf("link %s to %s", prose.List(names(targets), 3), item), changes...)
}

// shareImported extends a fix that names an imported target outside the directory that imports it.
// Unless it is GLOBAL, it has no meaning there.
func shareImported(imported *graph.Target, link fix) (fix, bool) {
	elsewhere := func(change patch.Change) bool {
		add, ok := change.(patch.AddLink)
		return ok && !fspath.Within(imported.Dir, add.Target.Dir)
	}
	if imported == nil || !imported.Imported || imported.Dir == "" || !slices.ContainsFunc(link.changes, elsewhere) {
		return fix{}, false
	}
	global := patch.SetProperty{Target: imported, Name: "IMPORTED_GLOBAL", Value: "TRUE"}
	return newFix(fmt.Sprintf("make %s global, and %s", imported.Name, link.title), append([]patch.Change{global}, link.changes...)...), true
}

// itemFor is how a listfile should name a provider.
func (p *pass) itemFor(provider *lookup.Provider, f *failure) string {
	if provider.Target == nil && slices.Contains(p.Providers.SearchDirs(f), filepath.Dir(provider.Path)) {
		return library.BareName(provider.Path)
	}
	return p.fileSpelling(provider.Path, provider.Target)
}

// consumers returns the targets that should link a provider: those whose code uses it. An object
// library's objects go only into the file of the target that links it, so then it is that target.
func (p *pass) consumers(g group, provider *graph.Target) []*graph.Target {
	return lists.Distinct(g, func(f *failure) *graph.Target {
		choices := []*graph.Target{f.Origin.Target, p.TargetAt(f.Origin.Path), f.Home.Target}
		if provider != nil && provider.Type == graph.ObjectLibrary {
			choices = choices[1:]
		}
		for _, choice := range choices {
			if p.Builds(choice) && choice != provider && (choice.Type != graph.ObjectLibrary || provider == nil || provider.Type != graph.ObjectLibrary) && !p.Routes.ClosesCycle(choice, provider) {
				return choice
			}
		}
		return f.Link.Target
	})
}

// keepLoaded makes a library a direct DT_NEEDED of programs that do not call it themselves.
func (p *pass) keepLoaded(programs []*graph.Target, provider *graph.Target, item string) fix {
	keep := newFix("have " + prose.List(names(programs), 3) + " load " + item + " directly")
	for _, program := range programs {
		if !p.Routes.Closure(program).Has(provider) {
			keep.changes = append(keep.changes, linkDirectly([]*graph.Target{program}, item).changes...)
		}
		keep.changes = append(keep.changes, patch.AddLinkOption{Target: program, Visibility: graph.Private, Option: "LINKER:--no-as-needed"})
	}
	return keep
}
