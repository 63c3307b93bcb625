package report

import (
	"strings"

	"linkgraph/linkcheck"
)

func (p *printer) closure(c Closure, verdict linkcheck.Verdict, folded int) {
	p.line(span{bold, c.Root}, span{plain, " (" + describe(c, verdict) + ")"})
	if len(c.Edges)+folded == 0 {
		p.text("  has no link edges")
	}
	var rails []string // what each open level draws to the left of its descendants
	for _, e := range c.Edges {
		branch, rail := "├─ ", "│  "
		if e.last {
			branch, rail = "└─ ", "   "
		}
		rails = append(rails[:e.depth], rail)
		where := ""
		if e.Location != nil {
			where = "  " + fileAndLine(e.Location)
		}
		p.line(span{faint, strings.Join(rails[:e.depth], "") + branch}, span{bold, e.To},
			span{plain, "  " + qualities(e.Edge)}, span{faint, where}, remark(e))
	}
	if folded > 0 {
		p.line(span{faint, "(-v shows " + count(folded, "more edge", "more edges") + ")"})
	}
}

func describe(c Closure, v linkcheck.Verdict) string {
	parts := []string{strings.ToLower(strings.ReplaceAll(string(c.rootType), "_", " "))}
	if !c.rootType.IsLinked() {
		return parts[0]
	}
	if v.Stage == linkcheck.Configured {
		parts = append(parts, "not compiled yet")
	} else if v.Stage != "" {
		parts = append(parts, string(v.Stage))
	}
	if v.Linker == "bfd" {
		parts = append(parts, "GNU ld")
	} else if v.Linker != "" {
		parts = append(parts, v.Linker)
	}
	return strings.Join(parts, ", ")
}

func qualities(e Edge) string {
	text := string(e.Visibility)
	if e.LinkOnly {
		text += " LINK_ONLY"
	}
	if e.Conditional {
		text += " (conditional)"
	}
	if e.Inferred {
		text += " (inferred)"
	}
	return text
}

func remark(e ClosureEdge) span {
	switch {
	case e.elsewhere != "":
		return span{faint, "  (see " + e.elsewhere + ")"}
	case !e.Stops:
		return span{}
	case e.depth == 0:
		return span{faint, "  (only for what links " + e.From + ")"}
	case e.reached:
		return span{faint, "  stops here, but arrives by another edge"}
	}
	return span{yellow, "  stops here"}
}
