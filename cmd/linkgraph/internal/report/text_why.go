package report

import (
	"fmt"
	"io"
	"strings"

	"linkgraph/linkcheck"
)

// WriteText prints each answer: the verdict, the chain, and what crosses it.
func (why Why) WriteText(w io.Writer, style Style) error {
	p := &printer{Style: style}
	for i := range why.Answers {
		p.gap()
		p.answer(&why.Answers[i])
	}
	_, err := io.WriteString(w, p.out.String())
	return err
}

func (p *printer) answer(a *WhyAnswer) {
	p.line(span{bold, a.Summary})
	p.hops(a.Hops)
	if a.Location != nil {
		p.text("  set at " + fileAndLine(a.Location))
	}
	if a.OtherChains > 0 && len(a.Others) == 0 {
		p.line(span{faint, "  " + otherChains(a) + " (--all lists them)"})
	}
	if len(a.Symbols) > 0 {
		p.crossing(a.Symbols)
	}
	for _, r := range a.References {
		p.text(fmt.Sprintf("  %s uses %s, which pulls in %s", r.From, linkcheck.Demangle(r.Symbol), r.To))
	}
	for _, note := range a.Notes {
		p.text("  " + note)
	}
	if len(a.Others) == 0 {
		return
	}
	heading := otherChains(a)
	if len(a.Others) < a.OtherChains {
		heading += fmt.Sprintf("; here are %d", len(a.Others))
	}
	p.gap()
	p.line(span{bold, heading + ":"})
	for i, other := range a.Others {
		if i > 0 {
			p.gap()
		}
		p.hops(other)
	}
}

func otherChains(a *WhyAnswer) string {
	text := count(a.OtherChains, "other chain", "other chains")
	if !a.Counted {
		return "at least " + text
	}
	return text
}

func (p *printer) hops(hops []Hop) {
	var rows [][]span
	for _, hop := range hops {
		arrow := strings.ReplaceAll(qualities(hop.Edge), " ", ",")
		row := []span{{plain, fmt.Sprintf("  %s -%s-> %s", hop.From, arrow, hop.To)}}
		if hop.Location != nil {
			where := fileAndLine(hop.Location)
			// The line inside a project's wrapper function is the same for every edge.
			if outer := len(hop.CallStack) - 1; outer > 0 {
				where += ", from " + fileAndLine(&hop.CallStack[outer])
			}
			row = append(row, span{faint, where})
		}
		if hop.Stops {
			row = append(row, span{yellow, "stops here"})
		}
		rows = append(rows, row)
	}
	p.table(rows)
}

func (p *printer) crossing(symbols []string) {
	items, hidden := someSymbols(symbols, p.Verbose)
	if hidden > 0 {
		items = append(items, fmt.Sprintf("and %d more (-v lists them)", hidden))
	}
	p.text("  " + count(len(symbols), "symbol is", "symbols are") + " wanted from it:")
	p.wrapped("    ", items)
}
