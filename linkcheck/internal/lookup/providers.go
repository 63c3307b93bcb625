package lookup

import (
	"path/filepath"
	"slices"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/replay"
)

// Providers finds what defines a symbol.
type Providers struct {
	result *replay.Result
	routes *Routes

	definitions, unbuilt map[string][]Provider
	providers            map[*replay.Failure]*Provider
	searchPaths          map[*replay.Link][]string
}

// Provider is something that defines a symbol, whether or not a link can reach it.
type Provider struct {
	Target *graph.Target   // nil for a library that the project does not name
	Path   string          // of a library on disk
	Unit   *build.Unit     // of a definition in the project
	Symbol *objfile.Symbol // likewise
}

// Key is the same for all the definitions of one target or file.
func (p *Provider) Key() string {
	if p.Target != nil {
		return p.Target.Name
	}
	return p.Path
}

// Compiled indexes the global definitions of every compiled object.
func (x *Providers) Compiled() map[string][]Provider {
	if x.definitions != nil {
		return x.definitions
	}
	x.definitions = map[string][]Provider{}
	for _, product := range x.result.Plan.Products {
		for _, unit := range product.Units {
			object := x.result.Objects.Peek(unit)
			if object == nil {
				continue
			}
			for i := range object.Symbols {
				s := &object.Symbols[i]
				known := x.definitions[s.Name]
				if s.Kind != objfile.Undefined && (len(known) == 0 || known[len(known)-1].Target != product.Target) {
					x.definitions[s.Name] = append(known, Provider{Target: product.Target, Unit: unit, Symbol: s})
				}
			}
		}
	}
	return x.definitions
}

// Prebuilt searches the files that the project names and does not build.
func (x *Providers) Prebuilt(symbol string) []Provider {
	var found []Provider
	for _, target := range x.result.Plan.Graph.Targets() {
		if target.File != "" && !x.result.Builds(target) && target.Type != graph.Executable && x.result.Libraries.Defines(target.File, symbol) {
			found = append(found, Provider{Target: target, Path: target.File})
		}
	}
	return found
}

// For returns the best of the project's libraries and named files that define the symbol, or nil.
func (x *Providers) For(f *replay.Failure) *Provider {
	if !f.LacksSymbol() {
		return nil
	}
	return memo.Get(&x.providers, f, func() *Provider { return x.knownProvider(f) })
}

func (x *Providers) knownProvider(f *replay.Failure) *Provider {
	candidates := slices.DeleteFunc(slices.Clone(x.Compiled()[f.Symbol]), func(p Provider) bool {
		usable := p.Target.Type != graph.Executable && p.Target.Type != graph.ModuleLibrary && p.Target != f.Origin.Target
		return !usable || p.Target.Type == graph.SharedLibrary && !x.result.LinkOf(p.Target).Module.Defines(f.Symbol)
	})
	candidates = append(candidates, slices.DeleteFunc(x.Prebuilt(f.Symbol), func(p Provider) bool { return !x.result.Libraries.Offers(f.Home, p.Path, f.Symbol) })...)
	if other := f.Other.Input; other != nil && other.Module() != nil && x.result.Libraries.TargetOf(other) == nil {
		if item := x.result.Libraries.RawItem(library.LinkName(other.Path)); item != nil {
			candidates = append(candidates, Provider{Target: item, Path: other.Path})
		}
	}
	if len(candidates) == 0 {
		candidates = x.Uncompiled(f.Symbol)
	}
	if len(candidates) == 0 {
		return nil
	}
	rank := func(p Provider) int {
		rank := 0
		if p.Symbol != nil && p.Symbol.Weak {
			rank += 4
		}
		if x.routes.Path(f.Home.Target, p.Target) == nil {
			rank += 2
		}
		if p.Target.Type.IsRaw() {
			rank++
		}
		return rank
	}
	best := slices.MinFunc(candidates, func(a, b Provider) int { return rank(a) - rank(b) })
	return &best
}

// OnDisk searches beside the file that needs the symbol, and then the link's search path.
func (x *Providers) OnDisk(f *replay.Failure) *Provider {
	var dirs []string
	if f.Origin.Path != "" && !x.result.Builds(f.Origin.Target) {
		dirs = append(dirs, filepath.Dir(f.Origin.Path))
	}
	for _, dir := range append(dirs, x.SearchDirs(f)...) {
		for _, path := range x.result.Libraries.In(dir) {
			if x.result.Libraries.Offers(f.Home, path, f.Symbol) && !x.isBuiltHere(path) {
				return &Provider{Path: path, Target: x.result.Libraries.RawItem(library.LinkName(path))}
			}
		}
	}
	return nil
}

// isBuiltHere reports whether a library on disk is another copy of one that the project builds.
func (x *Providers) isBuiltHere(path string) bool {
	return slices.ContainsFunc(x.result.Plan.Products, func(product *build.Product) bool {
		return product.Output != "" && product.Target.Type != graph.Executable && library.BareName(product.Output) == library.BareName(path)
	})
}

// Uncompiled searches the libraries that a build, stopping at its first failure, has not reached.
func (x *Providers) Uncompiled(symbol string) []Provider {
	return memo.Get(&x.unbuilt, symbol, func() []Provider {
		var found []Provider
		for _, product := range x.result.Plan.Products {
			at := slices.IndexFunc(product.Units, func(unit *build.Unit) bool {
				return product.Target.Type != graph.Executable && product.Target.Type != graph.ModuleLibrary &&
					x.result.Objects.Peek(unit) == nil && x.result.Sources.Defines(unit, symbol)
			})
			if at >= 0 {
				found = append(found, Provider{Target: product.Target, Unit: product.Units[at]})
			}
		}
		return found
	})
}

// SearchDirs returns the library search path of the link that lacks a provider.
func (x *Providers) SearchDirs(f *replay.Failure) []string {
	return memo.Get(&x.searchPaths, f.Home, func() []string {
		ld := f.Home.Replay()
		if ld == nil {
			return nil
		}
		return lists.Distinct(ld.SearchDirs, func(dir string) string { return x.result.Store.Canonical(dir + "/.") })
	})
}

// Describe says where the provider's definition is.
func (x *Providers) Describe(p *Provider) string {
	switch {
	case p.Unit != nil:
		return p.Target.Name + " (" + x.result.Plan.Relative(p.Unit.Source) + ")"
	case p.Target != nil && !p.Target.Type.IsRaw():
		return p.Target.Name + " (" + x.result.Plan.Relative(p.Path) + ")"
	}
	return x.result.Plan.Relative(p.Path)
}
