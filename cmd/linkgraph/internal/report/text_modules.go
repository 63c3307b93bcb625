package report

import (
	"fmt"

	"linkgraph/linkcheck"
)

func (p *printer) modules(modules []linkcheck.Module) {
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

func (p *printer) provider(provider linkcheck.Provider) {
	name := provider.Name
	if name == "" {
		name = "no provider"
	}
	if provider.Target != "" && provider.Target != provider.Name {
		name += " (" + provider.Target + ")"
	}
	status, broken := providerStatus(provider.Status)
	items, hidden := someSymbols(provider.Symbols, p.Verbose || broken)
	if hidden > 0 {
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
