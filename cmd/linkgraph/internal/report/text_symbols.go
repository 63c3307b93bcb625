package report

import (
	"strings"

	"linkgraph/linkcheck"
)

const (
	// fewSymbols is how many symbols stand for a provider that is in order.
	fewSymbols = 3
	// lineWidth is where lists of symbols wrap. It is fixed so that output is the same everywhere.
	lineWidth = 100
)

// someSymbols demangles the first few, unless all are wanted or only one would be left out.
func someSymbols(symbols []string, all bool) (items []string, hidden int) {
	shown := symbols
	if !all && len(shown) > fewSymbols+1 {
		shown = shown[:fewSymbols]
	}
	for _, symbol := range shown {
		items = append(items, linkcheck.Demangle(symbol))
	}
	return items, len(symbols) - len(shown)
}

// wrapped prints items with commas, breaking lines only between items.
func (p *printer) wrapped(indent string, items []string) {
	for len(items) > 0 {
		n, used := 1, len(indent)+width(items[0])
		for ; n < len(items); n++ {
			if used += len(", ") + width(items[n]); used >= lineWidth {
				break
			}
		}
		text := indent + strings.Join(items[:n], ", ")
		if items = items[n:]; len(items) > 0 {
			text += ","
		}
		p.text(text)
	}
}
