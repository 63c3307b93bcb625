package linkcheck

import (
	"context"

	"linkgraph/cmakeparse"
	"linkgraph/graph"
	"linkgraph/linkcheck/internal/crossing"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/replay"
)

// Crossings returns, for each edge, the symbols that From's objects use and that To, or something To
// passes on, defines. Names are raw and sorted. An empty list means that nothing crosses. An edge has
// no entry when that cannot be said: From has no objects, or one side is not compiled or not found.
func Crossings(ctx context.Context, tree *cmakeparse.Tree) (map[*graph.Edge][]string, error) {
	store := &objfile.Store{}
	defer store.Close()
	crossings := map[*graph.Edge][]string{}
	err := objfile.Guard(func() error {
		f, err := replay.Run(ctx, tree.Plan(), store, replay.Options{})
		if err != nil {
			return err
		}
		index := crossing.NewIndex(f)
		for _, product := range tree.Products {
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
