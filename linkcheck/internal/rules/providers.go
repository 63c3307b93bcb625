package rules

import (
	"path/filepath"
	"slices"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// provider is something that defines a symbol, whether or not a link can reach it.
type provider struct {
	target *graph.Target   // nil for a library that the project does not name
	path   string          // of a library on disk
	unit   *build.Unit     // of a definition in the project
	symbol *objfile.Symbol // likewise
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
	for _, product := range q.Plan.Products {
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

// prebuiltProviders searches the files that the project names and does not build.
func (q *inquiry) prebuiltProviders(symbol string) []provider {
	var found []provider
	for _, target := range q.graph.Targets() {
		if target.File != "" && !q.builds(target) && target.Type != graph.Executable && q.defines(target.File, symbol) {
			found = append(found, provider{target: target, path: target.File})
		}
	}
	return found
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
		return !usable || p.target.Type == graph.SharedLibrary && !q.LinkOf(p.target).Module.Defines(f.Symbol)
	})
	candidates = append(candidates, q.prebuiltProviders(f.Symbol)...)
	if other := f.Other.Input; other != nil && other.Module() != nil && q.targetOf(other) == nil {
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
