package packaging

import (
	"slices"

	"linkgraph/linkcheck/internal/consumer"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/rules/load"
)

// lacking is an entry of DT_NEEDED for which the loader, or GNU ld in its place, does not find the right file.
type lacking struct {
	name string
	// needers are the package's files that have the entry.
	needers []*install.File
	// copy is where the library is. It is empty if that is not known.
	copy string
	// taken is the other copy that the loader finds, if any.
	taken *loader.Object
}

// lackingLibrary returns nil for a failure that has another cause.
func (p *pass) lackingLibrary(f *consumer.Failure) *lacking {
	if f.Load != nil && f.Load.Kind == loader.NotFound {
		l := &lacking{name: f.Name, needers: lists.Distinct(f.Load.Missing.By, func(by *loader.Object) *install.File { return p.At(by.Path) })}
		if standIn := f.Load.Missing.StandIn; standIn != nil {
			l.copy = standIn.Path
		}
		return l
	}
	if f.Load != nil {
		if taken, better := load.BetterCopy(host{p}, *f.Load); taken != nil && p.At(taken.Path) == nil {
			return &lacking{name: taken.Name, needers: lists.Unique([]*install.File{p.At(taken.Parent.Path)}), copy: better.Path, taken: taken}
		}
	}
	if f.Step != consumer.Link || f.Kind != linker.Undefined || f.User.Input == nil || f.User.Input.Module() == nil {
		return nil
	}
	var unknown *lacking
	for _, missing := range f.Consumer.Link.Missing {
		if !slices.Contains(f.User.Input.Module().Needed, missing.Name) {
			continue
		}
		path, module := p.CopyFor(missing.Name, f.User.Input.Path, f.User.Input.Module())
		l := &lacking{name: missing.Name, needers: lists.Unique([]*install.File{p.At(f.User.Input.Path)}), copy: path}
		if module != nil && p.leadsTo(module, path, f.Symbol, map[*objfile.Module]bool{}) {
			return l
		} else if module == nil && unknown == nil {
			unknown = l
		}
	}
	return unknown
}

// leadsTo reports whether a library, or one that it needs, defines a symbol.
func (p *pass) leadsTo(module *objfile.Module, path, symbol string, seen map[*objfile.Module]bool) bool {
	seen[module] = true
	return module.Defines(symbol) || slices.ContainsFunc(module.Needed, func(name string) bool {
		nextPath, next := p.CopyFor(name, path, module)
		return next != nil && !seen[next] && p.leadsTo(next, nextPath, symbol, seen)
	})
}

// lackingIn joins what the failures of a group lack.
func (p *pass) lackingIn(g group) (names []string, needers []*install.File) {
	for _, f := range g {
		if l := p.lackingLibrary(f); l != nil {
			names, needers = append(names, l.name), append(needers, l.needers...)
		}
	}
	return lists.Sorted(names), lists.Unique(needers)
}
