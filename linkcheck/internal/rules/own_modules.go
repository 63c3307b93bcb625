package rules

import (
	"context"
	"iter"

	"linkgraph/linkcheck/internal/forecast"
)

// OwnModules yields the first of Modules for each link. Listing the rest would repeat every library
// once for each link that has it.
func OwnModules(ctx context.Context, f *forecast.Forecast, links []*forecast.Link) iter.Seq[Module] {
	return func(yield func(Module) bool) {
		q := newInquiry(ctx, f, nil)
		for _, link := range links {
			replay := f.Detail(link)
			if replay == nil {
				continue
			}
			own := Module{Name: q.fileName(link.Output), Target: link.Target, FromSources: replay.Partial, Uses: q.usesInSources(link.Target, link)}
			for reference := range replay.References() {
				if reference.User.Object == nil || reference.Provider.Object != nil {
					continue
				}
				if !replay.Partial || reference.Provider.Input != nil && q.userAt(reference.User).target != nil {
					own.Uses = append(own.Uses, q.use(reference.Symbol.Name, reference.Symbol.Weak, reference.Provider, link))
				}
			}
			if ctx.Err() != nil || !yield(own) {
				return
			}
		}
	}
}
