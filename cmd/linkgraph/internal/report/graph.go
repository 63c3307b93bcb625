package report

import (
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

// NewGraph exports some nodes of g, in the order given, with the edges and cycles among them.
func NewGraph(g *graph.Graph, nodes []*graph.Target, locate Locator) Graph {
	kept := map[*graph.Target]bool{}
	for _, t := range nodes {
		kept[t] = true
	}
	targets := slices.DeleteFunc(slices.Clone(nodes), func(t *graph.Target) bool { return t.Type.IsRaw() })

	exported := Graph{Targets: []Target{}, Edges: []Edge{}, Cycles: [][]string{}}
	for _, t := range targets {
		exported.Targets = append(exported.Targets, Target{
			Name: t.Name, Type: t.Type, Imported: t.Imported,
			Aliases: list(slices.Sorted(slices.Values(t.Aliases))), Location: innermost(locate(t.Defined)),
		})
		for _, e := range g.From(t) {
			if kept[e.To] {
				exported.Edges = append(exported.Edges, newEdge(e, locate))
			}
		}
	}
	for _, cycle := range g.Cycles() {
		if !slices.ContainsFunc(cycle, func(t *graph.Target) bool { return !kept[t] }) {
			exported.Cycles = append(exported.Cycles, slices.Sorted(slices.Values(names(cycle))))
		}
	}
	slices.SortFunc(exported.Cycles, slices.Compare)
	return exported
}

func names(targets []*graph.Target) []string {
	all := make([]string, len(targets))
	for i, t := range targets {
		all[i] = t.Name
	}
	return all
}
