package drawing

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"linkgraph/graph"
)

// Selection says which part of a graph is wanted.
type Selection struct {
	// Roots are where the walk starts, and are never excluded. Empty means the whole graph.
	Roots []*graph.Target
	// Depth is the most edges from a root, or 0 for no limit.
	Depth int
	// Reverse walks to what links the roots.
	Reverse bool
	// Exclude holds globs for names and aliases. The walk does not pass through what they match.
	Exclude []string
	// Unused keeps the imported targets that the project does not link. One package can bring hundreds.
	Unused bool
}

// CheckGlob returns an error for a malformed pattern.
func CheckGlob(pattern string) error {
	if _, err := path.Match(flatten(pattern), ""); err != nil {
		return fmt.Errorf("%q: %w", pattern, err)
	}
	return nil
}

// flatten hides slashes from path.Match, so that a star covers a whole path.
func flatten(name string) string { return strings.ReplaceAll(name, "/", "\x00") }

func (s Selection) excludes(t *graph.Target) bool {
	for _, pattern := range s.Exclude {
		for _, name := range append([]string{t.Name}, t.Aliases...) {
			if matched, _ := path.Match(flatten(pattern), flatten(name)); matched {
				return true
			}
		}
	}
	return false
}

// Targets returns the selected nodes in order of name.
func (s Selection) Targets(g *graph.Graph) []*graph.Target {
	own := slices.DeleteFunc(slices.Clone(g.Targets()), func(t *graph.Target) bool { return t.Type.IsRaw() || t.Imported && !s.Unused })
	used := reachable(g, slices.Concat(own, s.Roots))
	allowed := func(t *graph.Target) bool { return used[t] && !s.excludes(t) }
	roots := s.Roots
	if len(roots) == 0 {
		roots = slices.DeleteFunc(own, s.excludes)
		if s.Depth > 0 {
			roots = tops(g, roots, allowed)
		}
	}
	kept := s.walk(g, roots, allowed)
	targets := slices.DeleteFunc(slices.Clone(g.Targets()), func(t *graph.Target) bool { return !kept[t] })
	slices.SortStableFunc(targets, func(a, b *graph.Target) int { return cmp.Compare(a.Name, b.Name) })
	return targets
}

// tops returns the targets that nothing links, and those that only a cycle leads to.
func tops(g *graph.Graph, targets []*graph.Target, allowed func(*graph.Target) bool) []*graph.Target {
	unlinked := slices.DeleteFunc(slices.Clone(targets), func(t *graph.Target) bool {
		return slices.ContainsFunc(g.To(t), func(e *graph.Edge) bool { return allowed(e.From) })
	})
	reached := Selection{}.walk(g, unlinked, allowed)
	return append(unlinked, slices.DeleteFunc(targets, func(t *graph.Target) bool { return reached[t] })...)
}

func reachable(g *graph.Graph, roots []*graph.Target) map[*graph.Target]bool {
	return Selection{}.walk(g, roots, func(*graph.Target) bool { return true })
}

func (s Selection) walk(g *graph.Graph, roots []*graph.Target, allowed func(*graph.Target) bool) map[*graph.Target]bool {
	seen := setOf(roots)
	for depth := 0; len(roots) > 0 && (s.Depth == 0 || depth < s.Depth); depth++ {
		var next []*graph.Target
		visit := func(t *graph.Target) {
			if !seen[t] && allowed(t) {
				seen[t], next = true, append(next, t)
			}
		}
		for _, t := range roots {
			if s.Reverse {
				for _, e := range g.To(t) {
					visit(e.From)
				}
				continue
			}
			for _, e := range g.From(t) {
				visit(e.To)
			}
		}
		roots = next
	}
	return seen
}

func setOf(targets []*graph.Target) map[*graph.Target]bool {
	set := make(map[*graph.Target]bool, len(targets))
	for _, t := range targets {
		set[t] = true
	}
	return set
}
