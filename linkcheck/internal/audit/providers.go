package audit

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"

	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/rules/load"
)

// providers finds the files, shipped or under --search, that could answer to a library's name.
type providers struct {
	*inventory
	search *searchIndex
}

// find lists the usable copies of a library for an object, best first.
func (ps providers) find(name string, by *objfile.Module) []load.Copy {
	name = path.Base(name)
	var found []load.Copy
	offer := func(candidate string, shipped bool, open func(string) (objfile.File, error), target string) {
		file, _ := open(target)
		shared, _ := file.(*objfile.Module)
		if shared != nil && (path.Base(candidate) == name || shared.SONAME == name) && suits(shared, by) && !loader.IsStub(candidate) && !loader.IsStub(target) {
			found = append(found, load.Copy{Path: candidate, Module: shared, Outside: !shipped})
		}
	}
	for _, candidate := range ps.byName[load.Stem(name)] {
		if target := ps.realPath(candidate); ps.contains(target) {
			offer(candidate, true, ps.FS.Open, target)
		}
	}
	for _, candidate := range ps.search.names()[load.Stem(name)] {
		if target, err := filepath.EvalSymlinks(candidate); err == nil {
			offer(candidate, false, ps.search.store.Open, target)
		}
	}
	rank(found, name, by)
	return found
}

// rank puts first the copies that serve most of an object's imports, and among those the ones with the exact name.
func rank(found []load.Copy, name string, by *objfile.Module) {
	type ranked struct {
		load.Copy
		served, exact int
	}
	ranks := make([]ranked, len(found))
	for i, p := range found {
		ranks[i] = ranked{Copy: p}
		if len(found) > 1 {
			ranks[i].served = len(importsFrom(by, p.Module))
		}
		if path.Base(p.Path) == name {
			ranks[i].exact = 1
		}
	}
	slices.SortStableFunc(ranks, func(x, y ranked) int { return cmp.Or(y.served-x.served, y.exact-x.exact) })
	for i, r := range ranks {
		found[i] = r.Copy
	}
}

func (ps providers) standIn(name string, by *loader.Object) (string, *objfile.Module) {
	if ps.fromHost(name) {
		return "", nil
	}
	if found := ps.best(name, by); found != nil {
		return found.Path, found.Module
	}
	return "", nil
}

// best returns nil if no copy is known.
func (ps providers) best(name string, by *loader.Object) *load.Copy {
	if found := ps.find(name, by.Module); len(found) > 0 {
		return &found[0]
	}
	// An ancestor's RPATH may be what finds it.
	for asker := by; asker != nil && ps.options.fromMachine; asker = asker.Parent {
		file := asker.Path
		if asker.Found.Rule != loader.StandIn || ps.byPath[ps.realPath(file)] != nil {
			file = ps.HostPath(file)
		}
		if found := ps.search.onMachine(name, file); found != nil && suits(found.Module, by.Module) {
			return found
		}
	}
	return nil
}

// suits rules out another CPU, another C library, and what is no library at all.
func suits(library, by *objfile.Module) bool {
	if loader.NeedsGlibc(library) && loader.NeedsMusl(by) || loader.NeedsMusl(library) && loader.NeedsGlibc(by) {
		return false
	}
	return library.Arch == by.Arch && !library.Program && !library.Static && library.Unloadable == ""
}

// importsFrom lists the imports of by that a library satisfies.
func importsFrom(by, library *objfile.Module) []string {
	var names []string
	for i := range by.Imports() {
		if load.Defines(library, &by.Imports()[i]) {
			names = append(names, by.Imports()[i].Name)
		}
	}
	return names
}

// forRequest returns the first of a request's names that some known file could answer to.
func (ps providers) forRequest(r request, caller *loader.Object) (string, *load.Copy) {
	for _, name := range r.names {
		if found := ps.best(name, caller); found != nil && path.Base(name) == name {
			return name, found
		}
	}
	return r.names[0], nil
}
