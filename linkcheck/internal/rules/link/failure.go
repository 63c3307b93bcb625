package link

import (
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/replay"
)

type failure = replay.Failure

// originKey is the same for all the objects of one target.
func originKey(f *failure) string {
	if f.Origin.Target != nil {
		return f.Origin.Target.Name
	}
	return f.Origin.Path
}

// declaredHidden reports whether the reference itself rules out a definition in another file.
func declaredHidden(f *failure) bool {
	return f.Origin.Object != nil && slices.ContainsFunc(f.Origin.Object.Symbols, func(s objfile.Symbol) bool {
		return s.Name == f.Symbol && s.Visibility != objfile.Default
	})
}

// group is the failures that share a cause. It is never empty.
type group []*failure

func (g group) symbols() []string {
	return lists.Distinct(g, func(f *failure) string { return f.Symbol })
}

func (g group) targets() []*graph.Target {
	return lists.Distinct(g, func(f *failure) *graph.Target { return f.Link.Target })
}

func (g group) homes() []*graph.Target {
	return lists.Distinct(g, func(f *failure) *graph.Target { return f.Home.Target })
}
