package rules

import (
	"path/filepath"
	"slices"

	"linkgraph/graph"
)

// blame points at an item of a command, or at the scope keyword before it.
type blame struct {
	stack   graph.Stack
	item    string
	keyword bool
	label   string
}

func definitionOf(target *graph.Target) blame {
	if target == nil {
		return blame{}
	}
	return blame{stack: target.Defined}
}

func itemOf(edge *graph.Edge, label string) blame {
	return blame{stack: edge.Stack, item: edge.Item, label: label}
}

// edgeTo blames the last edge on the way to a target, or else its definition.
func (q *inquiry) edgeTo(from, to *graph.Target) blame {
	route := q.path(from, to)
	if len(route) == 0 {
		return definitionOf(to)
	}
	return itemOf(route[len(route)-1], "")
}

// lastLinkOf blames the target's last target_link_libraries, or else its definition.
func (q *inquiry) lastLinkOf(target *graph.Target) blame {
	for _, edge := range slices.Backward(q.graph.From(target)) {
		if len(edge.Stack) > 0 && edge.Stack[0].Command == "target_link_libraries" {
			return blame{stack: edge.Stack}
		}
	}
	return definitionOf(target)
}

func stopsHere(edge *graph.Edge) blame {
	label := "stops here"
	if !edge.Own() {
		label = "not linked into " + edge.From.Name + " itself"
	}
	return blame{stack: edge.Stack, item: edge.Item, keyword: true, label: label}
}

// originOfFile finds the command that put a missing or unusable file on the line.
func (q *inquiry) originOfFile(f *failure) blame {
	item := q.rawItem(f.Name)
	if item == nil && filepath.IsAbs(f.Name) {
		item = q.TargetAt(f.Name)
	}
	if at := q.edgeTo(f.link.Target, item); at.item != "" {
		return at
	}
	return q.sourceOf(f.link.Target, f.Name).blame
}
