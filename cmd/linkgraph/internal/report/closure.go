package report

import "linkgraph/graph"

// Closure is what one target's link line gets from the graph, and the edges at its border.
type Closure struct {
	Root string `json:"root"`
	// Items are the targets and raw items that reach the root, nearest first.
	Items []string `json:"items"`
	// Edges are those that leave the root or an item, depth first.
	Edges []ClosureEdge `json:"edges"`

	rootType graph.Type
}

// ClosureEdge is an edge as seen from the root of a closure.
type ClosureEdge struct {
	Edge
	// Stops is set when the edge does not put its far end on the root's link line.
	Stops bool `json:"stops"`

	depth int
	// last marks the last edge of its target.
	last bool
	// reached is set when the far end is in the closure, by this edge or another.
	reached bool
	// elsewhere points to the far end's own edges when they are listed under another edge.
	elsewhere string
}

// NewClosure lists each item's edges once, under the shortest chain that brings the item in.
func NewClosure(g *graph.Graph, root *graph.Target, locate Locator) Closure {
	inside := g.Closure(root)
	c := Closure{Root: root.Name, Items: names(inside.Targets), Edges: []ClosureEdge{}, rootType: root.Type}
	listed := map[*graph.Target]bool{}
	var walk func(t *graph.Target, depth int)
	walk = func(t *graph.Target, depth int) {
		listed[t] = true
		edges := g.From(t)
		for i, e := range edges {
			carries := e.Propagates()
			if t == root {
				carries = e.Own()
			}
			chain := inside.Path(e.To)
			expand := len(chain) > 0 && chain[len(chain)-1] == e
			edge := ClosureEdge{Edge: newEdge(e, locate), Stops: !carries, depth: depth, last: i == len(edges)-1, reached: inside.Has(e.To)}
			if carries && !expand && len(g.From(e.To)) > 0 {
				edge.elsewhere = "below"
				if listed[e.To] {
					edge.elsewhere = "above"
				}
			}
			c.Edges = append(c.Edges, edge)
			if expand {
				walk(e.To, depth+1)
			}
		}
	}
	walk(root, 0)
	return c
}
