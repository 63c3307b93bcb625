// Package drawing picks the part of a link graph to show, marks what fails, and writes it as DOT or Mermaid.
package drawing

import (
	"linkgraph/cmakeparse"
	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
)

// Drawing is a part of a graph, with the findings that touch it.
type Drawing struct {
	Targets []*graph.Target
	// Edges are all those between Targets.
	Edges  []*graph.Edge
	Faults []Fault
	// Failing and Blamed hold the worst error or warning that breaks a target, or that lies with an edge.
	Failing map[*graph.Target]finding.Severity
	Blamed  map[*graph.Edge]finding.Severity

	index map[*graph.Target]int
}

// New draws some targets of a tree.
func New(tree *cmakeparse.Tree, targets []*graph.Target, findings []finding.Finding) *Drawing {
	d := &Drawing{
		Targets: targets, index: map[*graph.Target]int{},
		Failing: map[*graph.Target]finding.Severity{}, Blamed: map[*graph.Edge]finding.Severity{},
	}
	for i, t := range targets {
		d.index[t] = i
	}
	for _, t := range targets {
		for _, e := range tree.Graph.From(t) {
			if d.has(e.To) {
				d.Edges = append(d.Edges, e)
			}
		}
	}
	places := newPlaces(tree)
	for _, found := range findings {
		if fault := places.fault(found); fault.touches(d) {
			d.Faults = append(d.Faults, fault)
			mark(d.Failing, fault.Broken, found.Severity)
			mark(d.Blamed, fault.Edges, found.Severity)
		}
	}
	return d
}

func (d *Drawing) has(t *graph.Target) bool {
	_, drawn := d.index[t]
	return drawn
}

func mark[K *graph.Target | *graph.Edge](worst map[K]finding.Severity, keys []K, severity finding.Severity) {
	for _, key := range keys {
		if severity != finding.Note && worst[key] != finding.Error {
			worst[key] = severity
		}
	}
}
