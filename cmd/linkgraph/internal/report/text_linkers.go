package report

import (
	"cmp"
	"slices"

	"linkgraph/linkcheck"
)

// linkers prints a table of targets by linker, starring the linker that each target really uses.
func (p *printer) linkers(targets []linkcheck.Verdict, columns []linkcheck.LinkerVerdicts) {
	if len(columns) == 0 || len(targets) == 0 {
		return
	}
	rows := [][]span{{{bold, "target"}}}
	for _, own := range targets {
		rows = append(rows, []span{{plain, own.Name}})
	}
	for _, column := range columns {
		rows[0] = append(rows[0], span{bold, column.Linker})
		verdicts := map[string]linkcheck.Verdict{}
		for _, v := range column.Targets {
			verdicts[v.Name] = v
		}
		for i, own := range targets {
			cell := outcome(verdicts[own.Name])
			if own.Linker == column.Linker {
				cell.text += " *"
			}
			rows[i+1] = append(rows[i+1], cell)
		}
	}
	p.gap()
	p.table(rows)
	if slices.ContainsFunc(targets, func(v linkcheck.Verdict) bool { return v.Linker != "" }) {
		p.line(span{faint, "* the target's own linker, which the findings and the exit code are for"})
	}
}

// outcome puts a verdict in a few words.
func outcome(v linkcheck.Verdict) span {
	switch text := failure(v); {
	case text == wontLink || text == wontStart:
		return span{boldRed, text}
	case text != "":
		return span{yellow, text}
	case v.Link != linkcheck.Passes:
		return span{plain, string(cmp.Or(v.Link, linkcheck.Unknown))}
	case v.Load == linkcheck.Unknown:
		return span{plain, "links"}
	}
	return span{green, "ok"}
}
