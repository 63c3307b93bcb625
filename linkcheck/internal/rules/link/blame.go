package link

import (
	"path/filepath"
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/lookup"
)

func definitionOf(target *graph.Target) lookup.Blame {
	if target == nil {
		return lookup.Blame{}
	}
	return lookup.Blame{Stack: target.Defined}
}

func itemOf(edge *graph.Edge, label string) lookup.Blame {
	return lookup.Blame{Stack: edge.Stack, Item: edge.Item, Label: label}
}

// edgeTo blames the last edge on the way to a target, or else its definition.
func (p *pass) edgeTo(from, to *graph.Target) lookup.Blame {
	route := p.Routes.Path(from, to)
	if len(route) == 0 {
		return definitionOf(to)
	}
	return itemOf(route[len(route)-1], "")
}

// lastLinkOf blames the target's last target_link_libraries, or else its definition.
func (p *pass) lastLinkOf(target *graph.Target) lookup.Blame {
	for _, edge := range slices.Backward(p.Plan.Graph.From(target)) {
		if len(edge.Stack) > 0 && edge.Stack[0].Command == "target_link_libraries" {
			return lookup.Blame{Stack: edge.Stack}
		}
	}
	return definitionOf(target)
}

func stopsHere(edge *graph.Edge) lookup.Blame {
	label := "stops here"
	if !edge.Own() {
		label = "not linked into " + edge.From.Name + " itself"
	}
	return lookup.Blame{Stack: edge.Stack, Item: edge.Item, Keyword: true, Label: label}
}

// originOfFile finds the command that put a missing or unusable file on the line.
func (p *pass) originOfFile(f *failure) lookup.Blame {
	item := p.Libraries.RawItem(f.Name)
	if item == nil && filepath.IsAbs(f.Name) {
		item = p.TargetAt(f.Name)
	}
	if at := p.edgeTo(f.Link.Target, item); at.Item != "" {
		return at
	}
	return p.Commands.SourceOf(f.Link.Target, f.Name).Blame
}
