package graph

import (
	"cmp"
	"slices"

	gonum "gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/iterator"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"
	"gonum.org/v1/gonum/graph/traverse"
)

// Path is a chain of edges, each starting where the last ended.
type Path []*Edge

// Stops returns the edges that keep the path's last target off the first one's link line.
func (p Path) Stops() []*Edge {
	var stops []*Edge
	for i, e := range p {
		if !carries(p[0].From, e, i == 0) {
			stops = append(stops, e)
		}
	}
	return stops
}

func carries(root *Target, e *Edge, first bool) bool {
	if first {
		return e.Own()
	}
	return e.From != root && e.Propagates()
}

// ordered is a gonum view that yields neighbours in the order written, so that walks are repeatable.
type ordered struct {
	next func(id int64) []*Edge
	far  func(*Edge) *Target
}

func (v ordered) From(id int64) gonum.Nodes {
	edges := v.next(id)
	nodes := make([]gonum.Node, len(edges))
	for i, e := range edges {
		nodes[i] = simple.Node(v.far(e).id)
	}
	return iterator.NewOrderedNodes(nodes)
}

func (v ordered) Edge(from, to int64) gonum.Edge {
	return simple.Edge{F: simple.Node(from), T: simple.Node(to)}
}

// Closure is what one target's link line gets from the graph.
type Closure struct {
	Root *Target
	// Targets lists the closure without Root, nearest first.
	Targets []*Target
	via     map[*Target]*Edge
}

// Closure follows CMake's propagation rules from root.
func (g *Graph) Closure(root *Target) *Closure {
	c := &Closure{Root: root, via: map[*Target]*Edge{}}
	view := ordered{far: func(e *Edge) *Target { return e.To }, next: func(id int64) []*Edge {
		var fresh []*Edge
		for _, e := range g.out[id] {
			if e.To != root && c.via[e.To] == nil && carries(root, e, e.From == root) {
				c.via[e.To] = e
				c.Targets = append(c.Targets, e.To)
				fresh = append(fresh, e)
			}
		}
		return fresh
	}}
	new(traverse.BreadthFirst).Walk(view, simple.Node(root.id), nil)
	return c
}

// Has reports whether t is in the closure.
func (c *Closure) Has(t *Target) bool { return c.via[t] != nil }

// Path returns the shortest chain that brings t in, or nil.
func (c *Closure) Path(t *Target) Path { return trail(c.via, t) }

func trail(via map[*Target]*Edge, t *Target) Path {
	var path Path
	for e := via[t]; e != nil; e = via[e.From] {
		path = append(path, e)
	}
	slices.Reverse(path)
	return path
}

// Path returns the chain from one target to another with the fewest edges that stop propagation,
// and among those the fewest edges. It is nil when no edges lead there at all.
func (g *Graph) Path(from, to *Target) Path {
	via, cost := map[*Target]*Edge{}, map[*Target]int{from: 0}
	for queue := []*Target{from}; len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		for _, e := range g.From(t) {
			total := cost[t] + 1
			if !carries(from, e, t == from) {
				total += len(g.targets) // more than any path is long
			}
			if old, seen := cost[e.To]; !seen || total < old {
				via[e.To], cost[e.To] = e, total
				queue = append(queue, e.To)
			}
		}
	}
	return trail(via, to)
}

// Chains returns up to limit chains that put to on from's link line, and whether those are all.
func (g *Graph) Chains(from, to *Target, limit int) (chains []Path, complete bool) {
	leads := map[*Target]bool{to: true}
	for _, t := range g.Dependents(to, (*Edge).Propagates) {
		leads[t] = true
	}
	// Cycles can make a walk long without yielding a chain, so steps are bounded too.
	steps := 1000 * limit
	onPath := map[*Target]bool{from: true}
	var path Path
	var walk func(t *Target) bool
	walk = func(t *Target) bool {
		for _, e := range g.From(t) {
			if !leads[e.To] || onPath[e.To] || !carries(from, e, t == from) {
				continue
			}
			if steps--; steps < 0 || len(chains) == limit {
				return false
			}
			path, onPath[e.To] = append(path, e), true
			if e.To == to {
				chains = append(chains, slices.Clone(path))
			} else if !walk(e.To) {
				return false
			}
			path, onPath[e.To] = path[:len(path)-1], false
		}
		return true
	}
	complete = walk(from)
	slices.SortStableFunc(chains, func(a, b Path) int { return cmp.Compare(len(a), len(b)) })
	return chains, complete
}

// Dependents returns the targets that reach t over edges that follow accepts, nearest first.
func (g *Graph) Dependents(t *Target, follow func(*Edge) bool) []*Target {
	view := ordered{far: func(e *Edge) *Target { return e.From }, next: func(id int64) []*Edge {
		return slices.DeleteFunc(slices.Clone(g.in[id]), func(e *Edge) bool { return !follow(e) })
	}}
	var found []*Target
	walk := traverse.BreadthFirst{Visit: func(n gonum.Node) {
		if n.ID() != t.id {
			found = append(found, g.targets[n.ID()])
		}
	}}
	walk.Walk(view, simple.Node(t.id), nil)
	return found
}

// Inheritors returns the targets whose link closure gets e.To by way of e, apart from e.From.
func (g *Graph) Inheritors(e *Edge) []*Target {
	if !e.Propagates() {
		return nil
	}
	seen := map[*Target]bool{e.From: true}
	var found []*Target
	exports := map[*Target]bool{}
	for _, carrier := range append([]*Target{e.From}, g.Dependents(e.From, (*Edge).Propagates)...) {
		for _, in := range g.To(carrier) {
			if !in.Own() {
				exports[in.From] = true
			} else if !seen[in.From] {
				seen[in.From] = true
				found = append(found, in.From)
			}
		}
	}
	// In a cycle, the only way there may lead through the target's own interface, which it does not get.
	return slices.DeleteFunc(found, func(t *Target) bool { return exports[t] && !g.Closure(t).Has(e.From) })
}

// Cycles returns the groups of targets that depend on each other.
func (g *Graph) Cycles() [][]*Target {
	var cycles [][]*Target
	for _, component := range topo.TarjanSCC(g.directed()) {
		if len(component) < 2 {
			continue
		}
		cycle := make([]*Target, len(component))
		for i, node := range component {
			cycle[i] = g.targets[node.ID()]
		}
		slices.SortFunc(cycle, func(a, b *Target) int { return cmp.Compare(a.id, b.id) })
		cycles = append(cycles, cycle)
	}
	slices.SortFunc(cycles, func(a, b []*Target) int { return cmp.Compare(a[0].id, b[0].id) })
	return cycles
}
