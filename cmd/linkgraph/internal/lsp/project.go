package lsp

import (
	"regexp"
	"slices"
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph"
)

// project ties a graph to the text it came from. It does not change once made.
type project struct {
	graph   *graph.Graph
	sources sources
	// edges has each edge under every frame of its stack, so that a wrapper's call site finds it too.
	edges map[realPath]*fileEdges
}

type fileEdges struct {
	source
	byLine map[int][]*graph.Edge
}

func newProject(g *graph.Graph, texts sources) *project {
	p := &project{graph: g, sources: texts, edges: map[realPath]*fileEdges{}}
	for _, edge := range g.Edges() {
		for _, frame := range edge.Stack {
			in, ok := texts[frame.File]
			if !ok || frame.Command == "include" || frame.Command == "add_subdirectory" || frame.Command == "find_package" {
				continue
			}
			if p.edges[in.file] == nil {
				p.edges[in.file] = &fileEdges{in, map[int][]*graph.Edge{}}
			}
			lines := p.edges[in.file].byLine
			lines[frame.Line] = append(lines[frame.Line], edge)
		}
	}
	return p
}

// itemAt returns the edges that the argument at an offset made, and the part of it that names them.
func (p *project) itemAt(b *buffer, offset int) ([]*graph.Edge, span) {
	analysed := p.edges[b.file]
	if analysed == nil {
		return nil, span{}
	}
	file, err := listfile.Parse(string(b.file), b.Text)
	if err != nil {
		return nil, span{}
	}
	for _, command := range file.Commands {
		for i, arg := range command.Args {
			if whole := (span{arg.Start, arg.End}); whole.holds(offset) {
				edges := madeBy(command, i, analysed.byLine[analysed.lineOf(file, command)])
				// One argument can hold several items.
				name, part := nameAt(b.Text, offset)
				if named := keep(edges, func(e *graph.Edge) bool { return mentions(name, e) }); len(named) > 0 {
					return named, part
				}
				return edges, whole
			}
		}
	}
	return nil, span{}
}

// lineOf returns the line that a buffer's command had when it was analysed, or 0 if it is new.
func (s source) lineOf(edited *listfile.File, command *listfile.Command) int {
	if sameText(s.text, edited.Text) {
		return command.Line
	}
	analysed, err := listfile.Parse(string(s.file), s.text)
	if err != nil {
		return 0
	}
	text := unixLines(edited.Text[command.Start:command.End])
	copiesIn := func(file *listfile.File) []*listfile.Command {
		return keep(file.Commands, func(c *listfile.Command) bool { return unixLines(file.Text[c.Start:c.End]) == text })
	}
	before, now := copiesIn(analysed), copiesIn(edited)
	if len(before) != len(now) {
		return 0
	}
	return before[slices.Index(now, command)].Line
}

// madeBy picks from a command's edges those of one argument. A variable is taken to have made
// all that no argument spells out.
func madeBy(command *listfile.Command, index int, edges []*graph.Edge) []*graph.Edge {
	value := command.Args[index].Value
	if index == 0 && command.Is("target_link_libraries") {
		return nil
	}
	if named := keep(edges, func(e *graph.Edge) bool { return mentions(value, e) }); len(named) > 0 || !strings.Contains(value, "${") {
		return named
	}
	return keep(edges, func(e *graph.Edge) bool {
		return !slices.ContainsFunc(command.Args, func(arg listfile.Argument) bool { return mentions(arg.Value, e) })
	})
}

var targetName = regexp.MustCompile(`[\w.+-]+(?:::[\w.+-]+)*`)

func mentions(text string, edge *graph.Edge) bool {
	return text == edge.Item || slices.ContainsFunc(targetName.FindAllString(text, -1), func(name string) bool {
		return name == edge.To.Name || slices.Contains(edge.To.Aliases, name)
	})
}

// nameAt returns what could be a target's name at an offset. A variable's name could not.
func nameAt(text string, offset int) (string, span) {
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	line, _, _ := strings.Cut(text[start:], "\n")
	for _, match := range targetName.FindAllStringIndex(line, -1) {
		if at := (span{start + match[0], start + match[1]}); at.holds(offset) && !strings.HasSuffix(text[:at.start], "${") {
			return text[at.start:at.end], at
		}
	}
	return "", span{}
}

func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}
