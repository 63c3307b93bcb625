package lookup

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
)

// Routes remembers the ways through the graph.
type Routes struct {
	graph    *graph.Graph
	closures map[*graph.Target]*graph.Closure
	paths    map[[2]*graph.Target]graph.Path
}

// Closure is graph.Graph.Closure.
func (r *Routes) Closure(target *graph.Target) *graph.Closure {
	return memo.Get(&r.closures, target, func() *graph.Closure { return r.graph.Closure(target) })
}

// Path is nil if either target is, or if no edges lead from one to the other.
func (r *Routes) Path(from, to *graph.Target) graph.Path {
	if from == nil || to == nil {
		return nil
	}
	return memo.Get(&r.paths, [2]*graph.Target{from, to}, func() graph.Path { return r.graph.Path(from, to) })
}

// Stops returns the edges that keep a provider off the link lines of some targets, nearest the provider first.
func (r *Routes) Stops(from []*graph.Target, provider *graph.Target) []*graph.Edge {
	var edges []*graph.Edge
	for _, target := range from {
		stops := r.Path(target, provider).Stops()
		for i := range stops {
			edges = append(edges, stops[len(stops)-1-i])
		}
	}
	return lists.Unique(edges)
}

// ClosesCycle reports whether an edge would make a cycle that CMake rejects: any but one among archives.
func (r *Routes) ClosesCycle(from, to *graph.Target) bool {
	return slices.ContainsFunc(r.Path(to, from), func(e *graph.Edge) bool {
		return e.From.Type != graph.StaticLibrary || e.To.Type != graph.StaticLibrary
	})
}

// Chain draws a path as "a -PRIVATE-> b -PUBLIC-> c".
func Chain(path graph.Path) string {
	if len(path) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString(path[0].From.Name)
	for _, edge := range path {
		fmt.Fprintf(&text, " -%s-> %s", edge.Visibility, edge.To.Name)
	}
	return text.String()
}

// NameOf returns "" for nil.
func NameOf(target *graph.Target) string {
	if target == nil {
		return ""
	}
	return target.Name
}
