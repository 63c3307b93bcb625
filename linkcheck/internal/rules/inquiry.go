package rules

import (
	"context"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/replay"
	"linkgraph/linkcheck/internal/sourcescan"
)

// inquiry holds what the rules share while they explain one forecast. It is not for concurrent use.
type inquiry struct {
	*replay.Result
	ctx     context.Context
	graph   *graph.Graph
	editor  *patch.Editor
	scanner *sourcescan.Scanner
	memos
}

// memos keep what many failures would otherwise each work out again.
type memos struct {
	closures      map[*graph.Target]*graph.Closure
	paths         map[[2]*graph.Target]graph.Path
	madeFrom      map[*graph.Target][]*build.Product
	edited        map[*build.Product]string
	flagsChanged  map[*build.Product][]*build.Unit
	mentions      map[[2]string][]sourcescan.Mention
	bySONAME      map[[2]string]*objfile.Module
	definitions   map[string][]provider
	providers     map[*failure]*provider
	libraryFiles  map[string][]string
	opened        map[string]library.Library
	misses        map[[2]string][]nearMiss
	pulls         map[[3]string]bool
	searchPaths   map[*replay.Link][]string
	unbuilt       map[string][]provider
	unlisted      []string
	externals     map[string]string
	postProcessed map[*build.Product]bool
}

func newInquiry(ctx context.Context, f *replay.Result, editor *patch.Editor) *inquiry {
	return &inquiry{
		Result: f, ctx: ctx, graph: f.Plan.Graph, editor: editor,
		scanner: sourcescan.New([]string{f.Plan.SourceDir, f.Plan.BuildDir}, f.Store.Text),
	}
}

func (q *inquiry) closure(target *graph.Target) *graph.Closure {
	return memo.Get(&q.closures, target, func() *graph.Closure { return q.graph.Closure(target) })
}

// path is nil if either target is, or if no edges lead from one to the other.
func (q *inquiry) path(from, to *graph.Target) graph.Path {
	if from == nil || to == nil {
		return nil
	}
	return memo.Get(&q.paths, [2]*graph.Target{from, to}, func() graph.Path { return q.graph.Path(from, to) })
}

// builds reports whether the project itself makes the target.
func (q *inquiry) builds(target *graph.Target) bool { return q.ProductOf(target) != nil }

// inputs returns nothing for a link that cannot be replayed.
func (q *inquiry) inputs(link *replay.Link) []*linker.Input {
	if ld := q.Replay(link); ld != nil {
		return ld.Inputs
	}
	return nil
}

// ingredients returns the products that a target is made from or loads, itself included.
func (q *inquiry) ingredients(target *graph.Target) []*build.Product {
	return memo.Get(&q.madeFrom, target, func() []*build.Product {
		reached, seen := []*graph.Target{target}, map[*graph.Target]bool{target: true}
		reach := func(t *graph.Target) {
			if t != nil && !seen[t] {
				seen[t], reached = true, append(reached, t)
			}
		}
		for i := 0; i < len(reached); i++ {
			for _, edge := range q.graph.From(reached[i]) {
				reach(edge.To)
			}
			for _, source := range q.Sources(reached[i]) {
				reach(source)
			}
		}
		return distinct(reached, q.ProductOf)
	})
}
