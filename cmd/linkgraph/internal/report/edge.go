package report

import (
	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
)

// Locator turns a call stack into places, innermost first.
type Locator func(graph.Stack) []finding.Location

// Edge is one link edge, as exported.
type Edge struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Kind says what To is: target, name, path or flag.
	Kind        string           `json:"kind"`
	Visibility  graph.Visibility `json:"visibility"`
	LinkOnly    bool             `json:"linkOnly"`
	Inferred    bool             `json:"inferred"`
	Conditional bool             `json:"conditional"`
	// Location is the first entry of CallStack, and nil if that is empty.
	Location  *finding.Location  `json:"location"`
	CallStack []finding.Location `json:"callStack"`
}

func newEdge(e *graph.Edge, locate Locator) Edge {
	stack := list(locate(e.Stack))
	return Edge{
		From: e.From.Name, To: e.To.Name, Kind: kind(e.To.Type),
		Visibility: e.Visibility, LinkOnly: e.LinkOnly, Inferred: e.Inferred, Conditional: e.Conditional,
		Location: innermost(stack), CallStack: stack,
	}
}

func kind(t graph.Type) string {
	switch t {
	case graph.RawName:
		return "name"
	case graph.RawPath:
		return "path"
	case graph.RawFlag:
		return "flag"
	default:
		return "target"
	}
}

func innermost(stack []finding.Location) *finding.Location {
	if len(stack) == 0 {
		return nil
	}
	return &stack[0]
}
