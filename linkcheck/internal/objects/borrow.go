package objects

import (
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/compiler"
	"linkgraph/linkcheck/internal/lists"
)

// Another configuration changes -fPIC or the export macros of nearly every source, and seldom a symbol with
// them. So it may borrow an object that differs just by those. That is not exact: without -fPIC the optimiser
// can drop a call that it must otherwise keep. A failure is therefore never based on a borrowed object.

// leeways says, for each unit, which objects it may borrow.
func (s scheduler) leeways() func(*build.Product, *build.Unit) compiler.Leeway {
	if s.options.Base == nil || s.compiler.limits.Mode == All {
		return func(*build.Product, *build.Unit) compiler.Leeway { return compiler.Exact }
	}
	isLibrary := func(p *build.Product) bool {
		return p.Target.Type == graph.SharedLibrary || p.Target.Type == graph.ModuleLibrary
	}
	hasModule := slices.ContainsFunc(s.plan.Products, func(p *build.Product) bool { return p.Target.Type == graph.ModuleLibrary })
	var libraries, exporters []*build.Product
	for _, product := range s.plan.Products {
		if isLibrary(product) {
			libraries = append(libraries, product)
		}
		// A program exports to the libraries that it links and the modules that it opens.
		if product.Target.Type.IsLinked() && (hasModule || isLibrary(product) || slices.ContainsFunc(lists.Distinct(s.options.Inputs(product), s.options.Maker), isLibrary)) {
			exporters = append(exporters, product)
		}
	}
	inLibrary, inExporter := s.withInputs(libraries), s.withInputs(exporters)
	return func(product *build.Product, unit *build.Unit) compiler.Leeway {
		forbidsPIC := slices.ContainsFunc(unit.Flags, func(flag string) bool { return strings.HasPrefix(strings.ToLower(flag), "-fno-pi") })
		switch {
		// Whether code that is not position-independent links depends on its very relocations.
		case s.options.Exact[product.Target.Name] || forbidsPIC || inLibrary[product] && !IsPIC(unit, false):
			return compiler.Exact
		case inExporter[product]:
			return compiler.AnyPIC
		}
		return compiler.AnyVisibility
	}
}

// Borrows reports whether any of a product's objects is borrowed.
func (s *Set) Borrows(product *build.Product) bool {
	return s.options.Base != nil && slices.ContainsFunc(product.Units, func(unit *build.Unit) bool { return s.Evidence(unit).Kind == Borrowed })
}

// Counts says how many of a plan's objects have each kind of evidence.
type Counts struct{ Reused, Borrowed, Compiled, Unknown int }

// Counts takes a source that does not compile for unknown.
func (s *Set) Counts() (counts Counts) {
	for _, product := range s.plan.Products {
		for _, unit := range product.Units {
			switch s.Evidence(unit).Kind {
			case Current, Cached:
				counts.Reused++
			case Borrowed:
				counts.Borrowed++
			case Compiled:
				counts.Compiled++
			default:
				counts.Unknown++
			}
		}
	}
	return counts
}

// Differing returns the sources for which the tree's own object does not stand.
func (s *Set) Differing() []string {
	var sources []string
	for unit, better := range s.refreshed {
		if better.object != nil || !better.Proves() {
			sources = append(sources, unit.Source)
		}
	}
	return lists.Sorted(sources)
}
