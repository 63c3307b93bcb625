package report

import (
	"cmp"
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
)

// Graph is a link graph, as exported. Targets are in order of name, and each one's edges as written.
type Graph struct {
	// Targets leaves out raw names, paths and flags, which appear only as the ends of edges.
	Targets []Target   `json:"targets"`
	Edges   []Edge     `json:"edges"`
	Cycles  [][]string `json:"cycles"`
	Caveats []string   `json:"caveats"`
}

// Target is one target, as exported.
type Target struct {
	Name     string            `json:"name"`
	Type     graph.Type        `json:"type"`
	Imported bool              `json:"imported"`
	Aliases  []string          `json:"aliases"`
	Location *finding.Location `json:"location"` // nil if unknown
}

// NewGraph exports what any chain of edges leads to from roots, or all of g if there are none.
func NewGraph(g *graph.Graph, roots []*graph.Target, locate Locator) Graph {
	if len(roots) == 0 {
		roots = g.Targets()
	}
	kept := reachable(g, roots)
	targets := slices.DeleteFunc(slices.Clone(g.Targets()), func(t *graph.Target) bool { return !kept[t] || t.Type.IsRaw() })
	slices.SortStableFunc(targets, func(a, b *graph.Target) int { return cmp.Compare(a.Name, b.Name) })

	exported := Graph{Targets: []Target{}, Edges: []Edge{}, Cycles: [][]string{}}
	for _, t := range targets {
		exported.Targets = append(exported.Targets, Target{
			Name: t.Name, Type: t.Type, Imported: t.Imported,
			Aliases: list(slices.Sorted(slices.Values(t.Aliases))), Location: innermost(locate(t.Defined)),
		})
		for _, e := range g.From(t) {
			exported.Edges = append(exported.Edges, newEdge(e, locate))
		}
	}
	for _, cycle := range g.Cycles() {
		if kept[cycle[0]] {
			exported.Cycles = append(exported.Cycles, slices.Sorted(slices.Values(names(cycle))))
		}
	}
	slices.SortFunc(exported.Cycles, slices.Compare)
	return exported
}

func reachable(g *graph.Graph, roots []*graph.Target) map[*graph.Target]bool {
	seen := map[*graph.Target]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		if t := queue[0]; !seen[t] {
			seen[t] = true
			for _, e := range g.From(t) {
				queue = append(queue, e.To)
			}
		}
	}
	return seen
}

func names(targets []*graph.Target) []string {
	all := make([]string, len(targets))
	for i, t := range targets {
		all[i] = t.Name
	}
	return all
}
