package linkcheck

import (
	"context"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/crossing"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/query"
	"linkgraph/linkcheck/internal/replay"
)

// Survey is what one analysis knows about many targets.
type Survey struct {
	Report
	// Crossings is what the method of that name returns, for the edges that leave the targets.
	Crossings map[*graph.Edge][]string
	// Modules has the undefined symbols of each target that is linked.
	Modules map[*graph.Target]Module
}

// Survey is Check, with the symbols of the given targets.
func (c *Checker) Survey(ctx context.Context, targets []*graph.Target) (*Survey, error) {
	survey := &Survey{Crossings: map[*graph.Edge][]string{}, Modules: map[*graph.Target]Module{}}
	err := c.withAnalysis(ctx, c.options.Targets, func(a *analysis) error {
		survey.Report = *a.report()
		index := crossing.NewIndex(a.Result)
		var links []*replay.Link
		for _, target := range targets {
			if product := a.ProductOf(target); product != nil && ctx.Err() == nil {
				index.Add(survey.Crossings, product)
			}
			if link := a.LinkOf(target); link != nil {
				links = append(links, link)
			}
		}
		for module := range query.OwnModules(ctx, lookup.New(a.Result), links) {
			survey.Modules[module.Target] = byProvider(module)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return survey, c.finish(ctx, &survey.Report, c.options.Targets, checkOwnTargets, c.listfiles.read)
}
