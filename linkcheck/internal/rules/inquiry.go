package rules

import (
	"context"
	"strings"

	"linkgraph/cmakeparse"
	"linkgraph/graph"
	"linkgraph/linkcheck/internal/forecast"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/sourcescan"
)

// inquiry holds what the rules share while they explain one forecast. It is not for concurrent use.
type inquiry struct {
	*forecast.Forecast
	ctx     context.Context
	graph   *graph.Graph
	editor  *patch.Editor
	scanner *sourcescan.Scanner
	memos
}

// memos keep what many failures would otherwise each work out again.
type memos struct {
	closures     map[*graph.Target]*graph.Closure
	paths        map[[2]*graph.Target]graph.Path
	madeFrom     map[*graph.Target][]*cmakeparse.Product
	edited       map[*cmakeparse.Product]string
	flagsChanged map[*cmakeparse.Product][]*cmakeparse.Unit
	mentions     map[[2]string][]sourcescan.Mention
	bySONAME     map[[2]string]*objfile.Shared
	definitions  map[string][]provider
	providers    map[*failure]*provider
	libraryFiles map[string][]string
	opened       map[string]library.Library
	misses       map[[2]string][]nearMiss
	pulls        map[[3]string]bool
	searchPaths  map[*forecast.Link][]string
	unbuilt      map[string][]provider
	unlisted     []string

	postProcessed map[*cmakeparse.Product]bool
}

func newInquiry(ctx context.Context, f *forecast.Forecast, editor *patch.Editor) *inquiry {
	return &inquiry{
		Forecast: f, ctx: ctx, graph: f.Tree.Graph, editor: editor,
		scanner: sourcescan.New([]string{f.Tree.SourceDir, f.Tree.BuildDir}, f.Store.Text),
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

// rawItem finds the item that CMake turned into this word of a link line.
func (q *inquiry) rawItem(word string) *graph.Target {
	for _, name := range []string{word, strings.TrimPrefix(word, "-l")} {
		if item := q.graph.Find(name); item != nil && item.Type.IsRaw() {
			return item
		}
	}
	return nil
}

// linkName returns "-lz" for /usr/lib/libz.so.
func linkName(path string) string {
	name := strings.TrimPrefix(path[strings.LastIndexByte(path, '/')+1:], "lib")
	name, _, _ = strings.Cut(strings.TrimSuffix(name, ".a"), ".so")
	return "-l" + name
}

// builds reports whether the project itself makes the target.
func (q *inquiry) builds(target *graph.Target) bool { return q.ProductOf(target) != nil }
