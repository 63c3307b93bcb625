package tidy

import (
	"linkgraph/graph"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/patch"
)

type change uint8

const (
	keep change = iota
	drop
	narrow
)

func (c change) of(e *graph.Edge) patch.Change {
	if c == drop {
		return patch.ReplaceItem{Stack: e.Stack, Old: e.Item}
	}
	return patch.Rescope{Stack: e.Stack, Item: e.Item, To: graph.Private}
}

// plan says what becomes of each edge. The nil plan is the project as written.
type plan map[*graph.Edge]change

// view is one of the closures that a target has.
type view struct {
	root *graph.Target
	// compile follows usage requirements, which stop at more edges than libraries do.
	compile bool
	// outside is the closure of something that links root, and not root's own.
	outside bool
}

// reach is a closure without its root.
type reach map[*graph.Target]bool

func (p plan) reach(g *graph.Graph, v view) reach {
	found := reach{}
	for queue := []*graph.Target{v.root}; len(queue) > 0; queue = queue[1:] {
		for _, written := range g.From(queue[0]) {
			e := *written
			if p[written] == narrow {
				e.Visibility = graph.Private
			}
			carries := e.Propagates()
			if e.From == v.root && !v.outside {
				carries = e.Own()
			} else if v.compile {
				carries = e.Visibility != graph.Private
			}
			// An edge that only some consumers get may be lost, but is never relied on.
			gone := p[written] == drop || p != nil && e.Conditional
			if carries && !gone && (!v.compile || !e.LinkOnly) && e.To != v.root && !found[e.To] {
				found[e.To], queue = true, append(queue, e.To)
			}
		}
	}
	return found
}

// compare returns what the accepted changes leave of a closure, and what they take from it.
func (s *survey) compare(v view) (kept, lost reach) {
	kept, lost = s.accepted.reach(s.graph, v), reach{}
	for t := range memo.Get(&s.written, v, func() reach { return plan(nil).reach(s.graph, v) }) {
		if !kept[t] {
			lost[t] = true
		}
	}
	return kept, lost
}

func (r reach) meets(other reach) bool {
	for t := range r {
		if other[t] {
			return true
		}
	}
	return false
}
