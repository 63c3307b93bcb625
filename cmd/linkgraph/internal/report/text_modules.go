package report

import (
	"fmt"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"linkgraph/linkcheck"
)

const (
	// fewSymbols is how many symbols stand for a provider that is in order.
	fewSymbols = 3
	// lineWidth is where lists of symbols wrap. It is fixed so that output is the same everywhere.
	lineWidth = 100
)

func (p *page) modules(modules []linkcheck.Module) {
	if len(modules) == 0 {
		return
	}
	p.gap()
	p.line(span{bold, "Undefined symbols, by provider"})
	for _, module := range modules {
		var remark string
		switch {
		case module.FromSources && len(module.Providers) == 0:
			remark = "  not compiled yet"
		case module.FromSources:
			remark = "  not compiled yet; its sources name these"
		case len(module.Providers) == 0:
			remark = "  has none"
		}
		p.line(span{plain, "  "}, span{bold, module.Name}, span{faint, remark})
		for _, provider := range module.Providers {
			// The start-up files give every module a few of these, and they cannot fail.
			if provider.Status != linkcheck.Optional || p.Verbose {
				p.provider(provider)
			}
		}
	}
}

func (p *page) provider(provider linkcheck.Provider) {
	name := provider.Name
	if name == "" {
		name = "no provider"
	}
	if provider.Target != "" && provider.Target != provider.Name {
		name += " (" + provider.Target + ")"
	}
	status, broken := providerStatus(provider.Status)
	shown := provider.Symbols
	if !p.Verbose && !broken && len(shown) > fewSymbols+1 {
		shown = shown[:fewSymbols]
	}
	var items []string
	for _, symbol := range shown {
		items = append(items, demangled(symbol))
	}
	if hidden := len(provider.Symbols) - len(shown); hidden > 0 {
		items = append(items, fmt.Sprintf("and %d more", hidden))
	}
	p.line(span{plain, "    " + name + ": " + count(len(provider.Symbols), "symbol", "symbols")}, status)
	p.wrapped("      ", items)
}

// providerStatus also says whether the symbols are the trouble, and so are all listed.
func providerStatus(status linkcheck.ProviderStatus) (remark span, broken bool) {
	switch status {
	case linkcheck.NotFound:
		return span{boldRed, ", but the linker will not find this file"}, true
	case linkcheck.Missing:
		return span{boldRed, ", missing"}, true
	case linkcheck.Indirect:
		return span{faint, ", reached only through DT_NEEDED"}, false
	case linkcheck.Optional:
		return span{faint, ", weak and so optional"}, false
	default:
		return span{}, false
	}
}

// wrapped prints items with commas, breaking lines only between items.
func (p *page) wrapped(indent string, items []string) {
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

// demangled caps a name at 4 KiB: a short mangled name can stand for an enormous one.
func demangled(symbol string) string { return demangle.Filter(symbol, demangle.MaxLength(12)) }
