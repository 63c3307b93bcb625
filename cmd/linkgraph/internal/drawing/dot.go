package drawing

import (
	"io"
	"strings"

	"gonum.org/v1/gonum/graph/encoding"
	"gonum.org/v1/gonum/graph/encoding/dot"
	"gonum.org/v1/gonum/graph/multi"

	"linkgraph/graph"
)

// dotGraph is a multigraph because a target can link another twice, or itself.
type dotGraph struct{ *multi.DirectedGraph }

func (dotGraph) DOTAttributers() (whole, node, edge encoding.Attributer) {
	return attributes("rankdir", "LR"),
		attributes("fontname", "Helvetica", "fontsize", "11", "height", "0.35"),
		attributes("fontname", "Helvetica", "fontsize", "10", "arrowsize", "0.7")
}

type dotNode struct {
	multi.Node
	encoding.Attributer
	name string
}

func (n dotNode) DOTID() string { return n.name }

type dotLine struct {
	multi.Line
	encoding.Attributer
}

// WriteDOT prints the drawing for Graphviz.
func (d *Drawing) WriteDOT(w io.Writer) error {
	g := dotGraph{multi.NewDirectedGraph()}
	nodes := map[*graph.Target]dotNode{}
	for i, t := range d.Targets {
		nodes[t] = dotNode{multi.Node(i), d.nodeAttributes(t), d.id(t)}
		g.AddNode(nodes[t])
	}
	for i, e := range d.Edges {
		g.SetLine(dotLine{multi.Line{F: nodes[e.From], T: nodes[e.To], UID: int64(i)}, d.edgeAttributes(e)})
	}
	text, err := dot.MarshalMulti(g, "linkgraph", "", "  ")
	if err != nil {
		return err
	}
	_, err = w.Write(append(text, '\n'))
	return err
}

func (d *Drawing) nodeAttributes(t *graph.Target) *encoding.Attributes {
	shape, style, width := "box", "filled,rounded", "1"
	switch {
	case t.Type.IsRaw():
		shape, style = "note", "filled"
	case t.Imported:
		shape, style = "hexagon", "filled"
	case t.Type == graph.Executable:
		style = "filled"
	}
	if d.Failing[t] != "" {
		width = "2.5"
	}
	look := d.paintOf(t)
	return attributes("label", dotString(label(t)), "shape", shape, "style", style, "color", look.border, "fillcolor", look.fill, "penwidth", width)
}

func (d *Drawing) edgeAttributes(e *graph.Edge) *encoding.Attributes {
	line := strokes[e.Visibility]
	if alarm, blamed := alarms[d.Blamed[e]]; blamed {
		return attributes("style", line.style, "color", alarm.border, "penwidth", "3", "label", d.caption(e), "fontcolor", alarm.border)
	}
	return attributes("style", line.style, "color", line.colour)
}

// attributes takes keys and values in turn.
func attributes(pairs ...string) *encoding.Attributes {
	var all encoding.Attributes
	for i := 0; i < len(pairs); i += 2 {
		all = append(all, encoding.Attribute{Key: pairs[i], Value: pairs[i+1]})
	}
	return &all
}

// dotString quotes a label. Left to gonum, <b> would become an HTML label and "a" would lose its
// quotes. Graphviz also reads entities and backslash escapes inside quotes.
func dotString(text string) string { return `"` + dotEscapes.Replace(text) + `"` }

var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
