package drawing

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"linkgraph/graph"
)

// WriteMermaid prints the drawing as a Mermaid flowchart.
func (d *Drawing) WriteMermaid(w io.Writer) error {
	lines := []string{"flowchart LR"}
	classes := map[string]paint{}
	for _, t := range d.Targets {
		look := d.paintOf(t)
		classes[look.name] = look
		opening, closing := mermaidShape(t)
		lines = append(lines, fmt.Sprintf(`%s%s"%s"%s:::%s`, d.id(t), opening, mermaidText(label(t)), closing, look.name))
	}
	styled := map[string][]string{}
	for i, e := range d.Edges {
		line, arrow, width := strokes[e.Visibility], "-->", "1.5"
		if alarm, blamed := alarms[d.Blamed[e]]; blamed {
			line.colour, arrow, width = alarm.border, `-->|"`+d.caption(e)+`"|`, "4"
		}
		lines = append(lines, d.id(e.From)+" "+arrow+" "+d.id(e.To))
		style := fmt.Sprintf("stroke:%s,stroke-width:%spx,stroke-dasharray:%s", line.colour, width, line.dashes)
		styled[style] = append(styled[style], strconv.Itoa(i))
	}
	for _, name := range slices.Sorted(maps.Keys(classes)) {
		lines = append(lines, fmt.Sprintf("classDef %s fill:%s,stroke:%s,color:#0f172a", name, classes[name].fill, classes[name].border))
	}
	for _, style := range slices.Sorted(maps.Keys(styled)) {
		lines = append(lines, "linkStyle "+strings.Join(styled[style], ",")+" "+style)
	}
	_, err := io.WriteString(w, strings.Join(lines, "\n  ")+"\n")
	return err
}

func mermaidShape(t *graph.Target) (opening, closing string) {
	switch {
	case t.Type.IsRaw():
		return "[/", "/]"
	case t.Imported:
		return "{{", "}}"
	case t.Type == graph.Executable:
		return "[", "]"
	}
	return "(", ")"
}

// mermaidText writes punctuation as entity codes. Even inside quotes, Mermaid reads HTML, Markdown,
// icons, formulas and directives.
func mermaidText(text string) string {
	var out strings.Builder
	inWord := false
	for _, r := range text {
		alphanumeric := unicode.IsLetter(r) || unicode.IsDigit(r)
		if alphanumeric || r == '-' || r == '/' || inWord && (r == '_' || r == '.') {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
		inWord = alphanumeric
	}
	return out.String()
}
