package trace

import (
	"strings"

	"linkgraph/graph"
)

// RawItems holds one node for each link item that is not a target.
type RawItems map[string]*graph.Target

// Node returns the node for an item, adding it to g the first time.
func (items RawItems) Node(g *graph.Graph, text string) *graph.Target {
	if node := items[text]; node != nil {
		return node
	}
	node := &graph.Target{Name: text, Type: graph.RawName}
	switch {
	case strings.HasPrefix(text, "-l"):
	case strings.HasPrefix(text, "-"), strings.HasPrefix(text, "LINKER:"):
		node.Type = graph.RawFlag
	case strings.Contains(text, "/"):
		node.Type, node.File = graph.RawPath, text
	}
	items[text] = node
	g.AddTarget(node)
	return node
}
