package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse"
	"linkgraph/graph"
	"linkgraph/linkcheck/internal/forecast"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// provider is something that defines a symbol, whether or not a link can reach it.
type provider struct {
	target *graph.Target    // nil for a library that the project does not name
	path   string           // of a library on disk
	unit   *cmakeparse.Unit // of a definition in the project
	symbol *objfile.Symbol  // likewise
}

func (p *provider) key() string {
	if p.target != nil {
		return p.target.Name
	}
	return p.path
}

// projectDefinitions indexes the global definitions of every compiled object.
func (q *inquiry) projectDefinitions() map[string][]provider {
	if q.definitions != nil {
		return q.definitions
	}
	q.definitions = map[string][]provider{}
	for _, product := range q.Tree.Products {
		for _, unit := range product.Units {
			object := q.Compiled(unit)
			if object == nil {
				continue
			}
			for i := range object.Symbols {
				s := &object.Symbols[i]
				known := q.definitions[s.Name]
				if s.Kind != objfile.Undefined && (len(known) == 0 || known[len(known)-1].target != product.Target) {
					q.definitions[s.Name] = append(known, provider{target: product.Target, unit: unit, symbol: s})
				}
			}
		}
	}
	return q.definitions
}

// providerFor returns the best of the project's libraries and named files that define the symbol, or nil.
func (q *inquiry) providerFor(f *failure) *provider {
	if !f.lacksSymbol() {
		return nil
	}
	return memo.Get(&q.providers, f, func() *provider { return q.knownProvider(f) })
}

func (q *inquiry) knownProvider(f *failure) *provider {
	candidates := slices.DeleteFunc(slices.Clone(q.projectDefinitions()[f.Symbol]), func(p provider) bool {
		usable := p.target.Type != graph.Executable && p.target.Type != graph.ModuleLibrary && p.target != f.origin.target
		return !usable || p.target.Type == graph.SharedLibrary && !q.LinkOf(p.target).Result.Defines(f.Symbol)
	})
	for _, target := range q.graph.Targets() {
		if target.File != "" && !q.builds(target) && target.Type != graph.Executable && q.defines(target.File, f.Symbol) {
			candidates = append(candidates, provider{target: target, path: target.File})
		}
	}
	if other := f.Other.Input; other != nil && other.Shared() != nil && q.targetOf(other) == nil {
		if item := q.rawItem(linkName(other.Path)); item != nil {
			candidates = append(candidates, provider{target: item, path: other.Path})
		}
	}
	if len(candidates) == 0 {
		candidates = q.uncompiledProviders(f.Symbol)
	}
	if len(candidates) == 0 {
		return nil
	}
	rank := func(p provider) int {
		rank := 0
		if p.symbol != nil && p.symbol.Weak {
			rank += 4
		}
		if q.path(f.homeTarget(), p.target) == nil {
			rank += 2
		}
		if p.target.Type.IsRaw() {
			rank++
		}
		return rank
	}
	best := slices.MinFunc(candidates, func(a, b provider) int { return rank(a) - rank(b) })
	return &best
}

// providerOnDisk searches beside the file that needs the symbol, and then the link's search path.
func (q *inquiry) providerOnDisk(f *failure) *provider {
	var dirs []string
	if f.origin.path != "" && !q.builds(f.origin.target) {
		dirs = append(dirs, filepath.Dir(f.origin.path))
	}
	for _, dir := range append(dirs, q.searchDirs(f)...) {
		for _, path := range q.librariesIn(dir) {
			if q.defines(path, f.Symbol) {
				return &provider{path: path, target: q.rawItem(linkName(path))}
			}
		}
	}
	return nil
}

func (q *inquiry) searchDirs(f *failure) []string {
	return memo.Get(&q.searchPaths, f.home, func() []string {
		replay := q.Detail(f.home)
		if replay == nil {
			return nil
		}
		return distinct(replay.SearchDirs, func(dir string) string { return q.Store.Canonical(dir + "/.") })
	})
}

// librariesIn lists what -l could find in a directory, shared libraries first.
func (q *inquiry) librariesIn(dir string) []string {
	return memo.Get(&q.libraryFiles, dir, func() []string {
		var paths []string
		for _, suffix := range []string{".so", ".a"} {
			for _, name := range q.List(dir) {
				if strings.HasPrefix(name, "lib") && strings.HasSuffix(name, suffix) {
					paths = append(paths, filepath.Join(dir, name))
				}
			}
		}
		return paths
	})
}

// itemFor is how a listfile should name a provider.
func (q *inquiry) itemFor(p *provider, f *failure) string {
	switch {
	case p.target != nil:
		return q.spelling(p.target)
	case slices.Contains(q.searchDirs(f), filepath.Dir(p.path)):
		return linkName(p.path)[2:]
	}
	return q.pathSpelling(p.path)
}

// definedBy says where the provider's definition is.
func (q *inquiry) definedBy(p *provider) string {
	switch {
	case p.unit != nil:
		return p.target.Name + " (" + q.Tree.Relative(p.unit.Source) + ")"
	case p.target != nil && !p.target.Type.IsRaw():
		return p.target.Name + " (" + q.Tree.Relative(p.path) + ")"
	}
	return q.Tree.Relative(p.path)
}

// inputs returns nothing for a link that cannot be replayed.
func (q *inquiry) inputs(link *forecast.Link) []*linker.Input {
	if replay := q.Detail(link); replay != nil {
		return replay.Inputs
	}
	return nil
}

// consumers returns the targets that should link a provider: those whose code uses it. An object
// library's objects go only into the file of the target that links it, so then it is that target.
func (q *inquiry) consumers(g group, p *graph.Target) []*graph.Target {
	return distinct(g, func(f *failure) *graph.Target {
		choices := []*graph.Target{f.origin.target, q.TargetAt(f.origin.path), f.homeTarget()}
		if p != nil && p.Type == graph.ObjectLibrary {
			choices = choices[1:]
		}
		for _, choice := range choices {
			if q.builds(choice) && choice != p && (choice.Type != graph.ObjectLibrary || p == nil || p.Type != graph.ObjectLibrary) && !q.closesCycle(choice, p) {
				return choice
			}
		}
		return f.link.Target
	})
}

// closesCycle reports whether an edge would make a cycle that CMake rejects: any but one among archives.
func (q *inquiry) closesCycle(from, to *graph.Target) bool {
	return slices.ContainsFunc(q.path(to, from), func(e *graph.Edge) bool {
		return e.From.Type != graph.StaticLibrary || e.To.Type != graph.StaticLibrary
	})
}

func (g group) homes() []*graph.Target { return distinct(g, (*failure).homeTarget) }
