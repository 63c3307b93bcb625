package graph

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// build reads edges such as "app PRIVATE lib.so". The suffix of a name gives its type.
func build(lines ...string) *Graph {
	g := New()
	node := func(name string) *Target {
		if g.Find(name) == nil {
			_, suffix, _ := strings.Cut(name, ".")
			types := map[string]Type{"": Executable, "so": SharedLibrary, "a": StaticLibrary, "o": ObjectLibrary, "h": InterfaceLibrary}
			g.AddTarget(&Target{Name: name, Type: types[suffix]})
		}
		return g.Find(name)
	}
	for _, line := range lines {
		f := strings.Fields(line)
		g.AddEdge(&Edge{From: node(f[0]), Visibility: Visibility(f[1]), To: node(f[2]), Sealed: len(f) > 3})
	}
	return g
}

func names(targets []*Target) string {
	var list []string
	for _, t := range targets {
		list = append(list, t.Name)
	}
	return strings.Join(list, " ")
}

func spell(path Path) string {
	var list []string
	for _, e := range path {
		list = append(list, e.From.Name+">"+e.To.Name)
	}
	return strings.Join(list, " ")
}

func TestClosure(t *testing.T) {
	for _, c := range []struct{ edge, want string }{
		{"mid.so PRIVATE x.so", "mid.so"},
		{"mid.so PUBLIC x.so", "mid.so x.so"},
		{"mid.h INTERFACE x.so", "mid.h x.so"},
		{"mid.a PRIVATE x.so", "mid.a x.so"},
		{"mid.o PRIVATE x.so", "mid.o x.so"},
		{"mid.a PRIVATE x.so sealed", "mid.a"},
	} {
		g := build("app PRIVATE "+strings.Fields(c.edge)[0], "app INTERFACE other.so", c.edge)
		if got := names(g.Closure(g.Find("app")).Targets); got != c.want {
			t.Errorf("%s: got %q, want %q", c.edge, got, c.want)
		}
	}
}

func TestPathPrefersFewStopsToFewEdges(t *testing.T) {
	g := build("app PRIVATE a.so", "a.so PRIVATE x.so", "a.so PUBLIC b.so", "b.so PUBLIC x.so", "x.so PRIVATE y.so")
	path := g.Path(g.Find("app"), g.Find("y.so"))
	if got := spell(path) + " | " + spell(path.Stops()); got != "app>a.so a.so>b.so b.so>x.so x.so>y.so | x.so>y.so" {
		t.Error(got)
	}
	if path := g.Path(g.Find("y.so"), g.Find("app")); path != nil {
		t.Error(spell(path))
	}
}

func TestChains(t *testing.T) {
	g := build("app PRIVATE a.a", "a.a PRIVATE x.so", "app PRIVATE x.so", "app PRIVATE b.so", "b.so PRIVATE x.so")
	chains, complete := g.Chains(g.Find("app"), g.Find("x.so"), 2)
	if !complete || len(chains) != 2 || spell(chains[0]) != "app>x.so" || spell(chains[1]) != "app>a.a a.a>x.so" {
		t.Errorf("got %v, complete %v", chains, complete)
	}
	if chains, complete = g.Chains(g.Find("app"), g.Find("x.so"), 1); complete || len(chains) != 1 {
		t.Errorf("got %v, complete %v", chains, complete)
	}
}

func TestCycles(t *testing.T) {
	g := build("app PRIVATE a.a", "a.a PRIVATE b.a", "b.a PRIVATE a.a", "b.a PUBLIC c.a", "c.a PUBLIC c.a")
	if cycles := g.Cycles(); len(cycles) != 1 || names(cycles[0]) != "a.a b.a" {
		t.Error(cycles)
	}
}

func TestFindPrefersTheProjectsOwnTarget(t *testing.T) {
	g, own := New(), &Target{Name: "z", Type: SharedLibrary, Aliases: []string{"ns::z"}}
	for _, target := range []*Target{{Name: "z", Type: RawName}, {Name: "z", Type: UnknownLibrary, Imported: true}, own, {Name: "z", Type: RawName}} {
		g.AddTarget(target)
	}
	if g.Find("z") != own || g.Find("ns::z") != own || g.Find("y") != nil {
		t.Error("wrong target")
	}
}

func randomGraph(random *rand.Rand) *Graph {
	nodes := []string{"app", "a.so", "b.so", "c.so", "d.a", "e.a", "f.o", "g.h"}
	var lines []string
	for range 1 + random.IntN(16) {
		lines = append(lines, fmt.Sprint(nodes[random.IntN(8)], " ", []Visibility{Private, Private, Public, Interface}[random.IntN(4)], " ", nodes[random.IntN(8)]))
	}
	return build(lines...)
}

// simplePaths lists every path without a repeated target, by where it ends.
func simplePaths(g *Graph, from *Target) map[*Target][]Path {
	found := map[*Target][]Path{}
	var walk func(at *Target, path Path)
	walk = func(at *Target, path Path) {
		for _, e := range g.From(at) {
			if e.To != from && !slices.ContainsFunc(path, func(old *Edge) bool { return old.To == e.To }) {
				next := append(slices.Clone(path), e)
				found[e.To] = append(found[e.To], next)
				walk(e.To, next)
			}
		}
	}
	walk(from, nil)
	return found
}

func cost(path Path) int { return 100*len(path.Stops()) + len(path) }

func TestQueriesAgreeWithExhaustiveSearch(t *testing.T) {
	for seed := range uint64(2000) {
		g := randomGraph(rand.New(rand.NewPCG(seed, 1)))
		for _, from := range g.Targets() {
			closure, all := g.Closure(from), simplePaths(g, from)
			for _, to := range g.Targets() {
				best, open := 0, 0
				for _, path := range all[to] {
					if best == 0 || cost(path) < best {
						best = cost(path)
					}
					if len(path.Stops()) == 0 {
						open++
					}
				}
				chains, complete := g.Chains(from, to, 1000)
				if got := g.Path(from, to); cost(got) != best {
					t.Fatalf("seed %d: %s costs %d, want %d", seed, spell(got), cost(got), best)
				}
				if closure.Has(to) != (open > 0) || open > 0 && cost(closure.Path(to)) != best || len(chains) != open || !complete {
					t.Fatalf("seed %d: %s to %s: closure %q and %d chains, want %d", seed, from.Name, to.Name, names(closure.Targets), len(chains), open)
				}
			}
		}
	}
}

func TestInheritorsAreThoseWhoseClosureHasTheOwner(t *testing.T) {
	for seed := range uint64(2000) {
		g := randomGraph(rand.New(rand.NewPCG(seed, 2)))
		for _, e := range g.Edges() {
			got, want := map[*Target]bool{}, map[*Target]bool{}
			for _, target := range g.Inheritors(e) {
				got[target] = true
			}
			for _, target := range g.Targets() {
				if e.Propagates() && g.Closure(target).Has(e.From) {
					want[target] = true
				}
			}
			if !maps.Equal(got, want) {
				t.Fatalf("seed %d: %s: got %q, want %q", seed, spell(Path{e}), names(g.Inheritors(e)), names(slices.Collect(maps.Keys(want))))
			}
		}
	}
}
