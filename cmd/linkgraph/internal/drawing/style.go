package drawing

import (
	"strconv"

	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
)

// stroke is a line. The three styles mean what they do in the output of cmake --graphviz.
type stroke struct{ colour, style, dashes string }

var strokes = map[graph.Visibility]stroke{
	graph.Public:    {"#2563eb", "solid", "0"},
	graph.Interface: {"#0d9488", "dashed", "7 4"},
	graph.Private:   {"#64748b", "dotted", "2 3"},
}

// paint is the look of a node. Its name is a Mermaid class.
type paint struct{ name, fill, border string }

var (
	ownPaint      = paint{"own", "#f1f5f9", "#64748b"}
	importedPaint = paint{"imported", "#ede9fe", "#7c3aed"}
	rawPaint      = paint{"raw", "#ffffff", "#cbd5e1"}
	alarms        = map[finding.Severity]paint{
		finding.Error:   {"fails", "#fee2e2", "#dc2626"},
		finding.Warning: {"mayFail", "#fef3c7", "#d97706"},
	}
)

func (d *Drawing) paintOf(t *graph.Target) paint {
	switch {
	case d.Failing[t] != "":
		return alarms[d.Failing[t]]
	case t.Type.IsRaw():
		return rawPaint
	case t.Imported:
		return importedPaint
	}
	return ownPaint
}

// id stands for a name, which need be neither unique nor legal in the format.
func (d *Drawing) id(t *graph.Target) string { return "n" + strconv.Itoa(d.index[t]) }

// longestLabel keeps one long flag from stretching the picture, or overflowing Graphviz's scanner.
const longestLabel = 200

func label(t *graph.Target) string {
	name := []rune(report.Printable(t.Name))
	if len(name) > longestLabel {
		return string(name[:longestLabel]) + "…"
	}
	return string(name)
}

// caption puts a blamed edge's fault in words, for those who cannot tell the colours apart.
func (d *Drawing) caption(e *graph.Edge) string {
	return string(e.Visibility) + " (" + string(d.Blamed[e]) + ")"
}
