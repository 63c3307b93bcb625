package patch

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"linkgraph/graph"
)

// MakePublic makes one edge PUBLIC, and leaves the other items of its call as they are.
type MakePublic struct{ Edge *graph.Edge }

func (c MakePublic) item() string {
	if c.Edge.Item == "" {
		return c.Edge.To.Name
	}
	return c.Edge.Item
}

func (c MakePublic) describe(*Editor) string {
	from := c.Edge.From
	return toAdd(linkStatements(from, quoteExpanded(from.Name), graph.Public, quoteExpanded(c.item()), false)...)
}

func (c MakePublic) apply(p *plan) bool {
	edge := c.Edge
	d := p.draftAt(edge.Stack)
	if d == nil || !d.Is(linkLibraries) || scopeFor(edge.From, graph.Public) != graph.Public {
		return p.addLinkCall(edge.From, graph.Public, quoteExpanded(c.item()), edge.Stack)
	}
	// An inferred edge has the target's own name where the author may have written an alias.
	for _, name := range append([]string{p.asWrittenAlone(edge.Stack, c.item())}, edge.To.Aliases...) {
		if d.rescope(name, graph.Public) {
			return true
		}
	}
	return p.addLinkCall(edge.From, graph.Public, cmp.Or(p.variableFor(edge, d), quoteExpanded(c.item())), edge.Stack)
}

// variableFor returns the argument that expands to an edge's path and nothing else, or "". The path
// itself would tie the project to this machine.
func (p *plan) variableFor(edge *graph.Edge, d *draft) string {
	c := d.original
	hidden := func(other *graph.Edge) bool {
		return other != edge && slices.Equal(other.Stack, edge.Stack) && indexOf(c.Command, other.Item) < 0
	}
	if !filepath.IsAbs(edge.Item) || enclosingLoop(c.Command) != nil || slices.ContainsFunc(p.edgesFrom(edge.From), hidden) {
		return ""
	}
	found := ""
	for i, arg := range c.Args {
		if i > 0 && hasVariable(arg) {
			if found != "" {
				return ""
			}
			found = c.text[arg.Start:arg.End]
		}
	}
	return found
}

// Rescope moves one item of target_link_libraries, target_link_options or target_compile_definitions to another scope.
type Rescope struct {
	Stack graph.Stack
	Item  string
	To    graph.Visibility
}

func (c Rescope) describe(e *Editor) string {
	return fmt.Sprintf("make %s %s%s", c.Item, c.To, e.at(c.Stack))
}

func (c Rescope) apply(p *plan) bool {
	d := p.draftAt(c.Stack)
	return d != nil && d.Is(linkLibraries, linkOptions, "target_compile_definitions") && d.rescope(p.asWrittenAlone(c.Stack, c.Item), c.To)
}

// rescope leaves the draft as it was if it fails.
func (d *draft) rescope(item string, to graph.Visibility) bool {
	at := indexOf(d.Command, item)
	keyword, ok := keywordFor(d.Command, to)
	scope := scopeOf(d.Command, at)
	if !ok || scope < 0 || scope == at {
		return false
	}
	first := itemStart(d.Command, at)
	switch {
	case d.Args[scope].Value == keyword:
	case first == scope+1 && sectionEnd(d.Command, at) == at:
		d.replace(scope, keyword)
	default:
		spelling := d.spelling(at)
		if first < at {
			spelling = d.spelling(first) + " " + spelling
		}
		d.remove(first, at)
		if end := lastSection(d.Command, keyword); end >= 0 {
			d.insertAfter(end, spelling)
		} else {
			d.addSection(keyword, spelling)
		}
	}
	return true
}
