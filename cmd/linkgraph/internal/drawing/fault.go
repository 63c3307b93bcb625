package drawing

import (
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
)

// Fault is a finding, placed in the graph. A finding names lines; this names what those lines made.
type Fault struct {
	finding.Finding
	Broken []*graph.Target
	// Edges are at fault. There are none when the cause is a target, or a link that is missing.
	Edges []*graph.Edge
	// Culprits are the targets that the line at fault defines or links from.
	Culprits []*graph.Target
	// Involved are the targets that the finding's related lines define or link to, or that its notes lead to.
	Involved []*graph.Target
}

func (f Fault) touches(d *Drawing) bool {
	targets := slices.Concat(f.Broken, f.Culprits)
	return len(targets) == 0 || slices.ContainsFunc(targets, d.has) || slices.ContainsFunc(f.Edges, func(e *graph.Edge) bool { return d.has(e.To) })
}
