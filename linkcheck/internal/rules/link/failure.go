package link

import (
	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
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
func (p *pass) declaredHidden(f *failure) bool {
	return f.Origin.Object != nil && memo.Get(&p.hiddenNames, f.Origin.Object, func() map[string]bool {
		hidden := map[string]bool{}
		for _, s := range f.Origin.Object.Symbols {
			hidden[s.Name] = s.Visibility != objfile.Default
		}
		return hidden
	})[f.Symbol]
}

// unitOf returns nil unless the project compiles the code that has the reference.
func (p *pass) unitOf(f *failure) *build.Unit {
	if f.Origin.Object == nil {
		return nil
	}
	compiled, _ := p.ObjectAt(f.Origin.Object.Path)
	return compiled.Unit
}

// cluster is the same for failures that share a symbol or a user, directly or through others.
func (p *pass) cluster(f *failure) string {
	root := func(key string) string {
		for p.clusters[key] != "" {
			if above := p.clusters[p.clusters[key]]; above != "" {
				p.clusters[key] = above
			}
			key = p.clusters[key]
		}
		return key
	}
	if p.clusters == nil {
		p.clusters = map[string]string{}
		for _, other := range p.Failures {
			// Each program lacks a main of its own.
			if user, symbol := root("in "+originKey(other)), root("of "+other.Symbol); other.LacksSymbol() && other.Symbol != "main" && user != symbol {
				p.clusters[symbol] = user
			}
		}
	}
	return root("in " + originKey(f))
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
