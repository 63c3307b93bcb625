package lsp

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck"
)

// A hover is a glance. These keep it within a small window.
const (
	maxEdges      = 8
	maxInheritors = 12
	maxSymbols    = 15
)

func (s *server) hover(params positionParams) *hover {
	b := s.workspace.buffers[params.TextDocument.URI]
	if b == nil || s.project == nil {
		return nil
	}
	edges, item := s.project.itemAt(b, offsetAt(b.Text, params.Position))
	if len(edges) == 0 {
		return nil
	}
	var paragraphs []string
	for _, edge := range edges[:min(len(edges), maxEdges)] {
		paragraphs = append(paragraphs, s.markup.heading(edge), s.markup.inheritance(s.project.graph, edge))
		if edge.From.Type != graph.InterfaceLibrary && !edge.From.Imported {
			paragraphs = append(paragraphs, s.markup.crossing(edge, s.crossings))
		}
	}
	if len(edges) > maxEdges {
		paragraphs = append(paragraphs, fmt.Sprintf("And %d more edges.", len(edges)-maxEdges))
	}
	return &hover{markupContent{string(s.markup), strings.Join(paragraphs, "\n\n")}, rangeOf(b.Text, item)}
}

func (m markup) heading(edge *graph.Edge) string {
	traits := []string{string(edge.Visibility)}
	if edge.LinkOnly {
		traits = append(traits, "link only")
	}
	if edge.Conditional {
		traits = append(traits, "conditional")
	}
	if edge.Inferred {
		traits = append(traits, "inferred")
	}
	return fmt.Sprintf("%s links %s: %s", m.code(edge.From.Name), m.code(edge.To.Name), strings.Join(traits, ", "))
}

func (m markup) inheritance(g *graph.Graph, edge *graph.Edge) string {
	if !edge.Propagates() {
		return "Nothing inherits it: it stops at " + m.code(edge.From.Name) + "."
	}
	inheritors := g.Inheritors(edge)
	if len(inheritors) == 0 {
		return "Nothing inherits it yet, but whatever links " + m.code(edge.From.Name) + " will."
	}
	var names []string
	for _, target := range inheritors[:min(len(inheritors), maxInheritors)] {
		names = append(names, m.code(target.Name))
	}
	text := "Inherited by " + strings.Join(names, ", ")
	if len(inheritors) > maxInheritors {
		text += fmt.Sprintf(" and %d more", len(inheritors)-maxInheritors)
	}
	if edge.Visibility == graph.Private {
		text += ", because " + m.code(edge.From.Name) + " is not linked itself"
	}
	return text + "."
}

func (m markup) crossing(edge *graph.Edge, crossings map[*graph.Edge][]string) string {
	symbols, known := crossings[edge]
	switch {
	case crossings == nil:
		return "The symbols that cross this edge have not been read yet."
	case !known:
		return "The symbols that cross this edge are not known: one side is not compiled, or is not a library on disk."
	case len(symbols) == 0:
		return "No symbol crosses this edge."
	}
	var items []string
	for _, symbol := range symbols[:min(len(symbols), maxSymbols)] {
		items = append(items, "- "+m.code(linkcheck.Demangle(symbol)))
	}
	slices.Sort(items)
	if len(symbols) > maxSymbols {
		items = append(items, fmt.Sprintf("- and %d more", len(symbols)-maxSymbols))
	}
	heading := fmt.Sprintf("%d symbols cross this edge:", len(symbols))
	if len(symbols) == 1 {
		heading = "1 symbol crosses this edge:"
	}
	return heading + "\n" + strings.Join(items, "\n")
}
