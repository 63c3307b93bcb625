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
			if ctx.Err() != nil || !yield(q.ownModule(link, replay)) {
				return
			}
		}
	}
}
