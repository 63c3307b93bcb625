package linkcheck

import (
	"context"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/crossing"
	"linkgraph/linkcheck/internal/replay"
)

// Crossings returns, for each edge, the symbols that From's objects use and that To, or something To
// passes on, defines. Names are raw and sorted. An empty list means that nothing crosses. An edge has
// no entry when that cannot be said: From has no objects, or one side is not compiled or not found.
func (c *Checker) Crossings(ctx context.Context) (map[*graph.Edge][]string, error) {
	crossings := map[*graph.Edge][]string{}
	err := c.withReplay(ctx, func(result *replay.Result) error {
		index := crossing.NewIndex(result)
		for _, product := range c.plan.Products {
			if err := ctx.Err(); err != nil {
				return err
			}
			index.Add(crossings, product)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return crossings, nil
}
