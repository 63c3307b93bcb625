package lsp

import (
	"slices"
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph"
)

func (s *server) definition(params positionParams) []location {
	locations := []location{}
	b := s.workspace.buffers[params.TextDocument.URI]
	if b == nil || s.project == nil || !s.project.sources.hasListfile(b.file) {
		return locations
	}
	for _, target := range s.project.targetsAt(b, offsetAt(b.Text, params.Position)) {
		if at, ok := s.project.definitionOf(target); ok {
			if found := s.workspace.locate(s.workspace.follow(at)); !slices.Contains(locations, found) {
				locations = append(locations, found)
			}
		}
	}
	return locations
}

// targetsAt prefers edges to names: they see through variables, and know which of two imported
// targets with one name is meant.
func (p *project) targetsAt(b *buffer, offset int) []*graph.Target {
	var targets []*graph.Target
	edges, _ := p.itemAt(b, offset)
	for _, edge := range edges {
		targets = append(targets, edge.To)
	}
	if name, _ := nameAt(b.Text, offset); targets == nil && p.graph.Find(name) != nil {
		targets = append(targets, p.graph.Find(name))
	}
	return targets
}

// definitionOf returns the innermost argument that spells the target's name, which for a target
// made by a wrapper is at the call site.
func (p *project) definitionOf(target *graph.Target) (place, bool) {
	if target.Type.IsRaw() || len(target.Defined) == 0 {
		return place{}, false
	}
	for _, frame := range target.Defined {
		in := p.sources.at(frame.File)
		file, err := listfile.Parse(frame.File, in.text)
		if err != nil || file.At(frame.Line) == nil {
			continue
		}
		for _, arg := range file.At(frame.Line).Args {
			if arg.Value == target.Name {
				return place{in, span{arg.Start, arg.End}}, true
			}
		}
	}
	return p.sources.at(target.Defined[0].File).line(target.Defined[0].Line), true
}

// follow finds a place again in a buffer with unsaved changes, if its line is there exactly once.
func (w *workspace) follow(p place) place {
	buffers := w.buffersOf(p.file)
	if len(buffers) == 0 || sameText(p.text, buffers[0].Text) {
		return p
	}
	old, text := visibleLine(p.text, positionAt(p.text, p.start).Line), buffers[0].Text
	line := p.text[old.start:old.end]
	if strings.Count(text, line) != 1 {
		return p
	}
	shift := strings.Index(text, line) - old.start
	return place{source{p.file, text}, span{p.start + shift, p.end + shift}}
}
