package audit

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
)

// provider is a file that could answer to a library's name.
type provider struct {
	path   string
	shared *objfile.Module
	// shipped is set for a file of the subject, and unset for one under --search.
	shipped bool
}

// providers lists the usable copies of a library for an object, best first.
func (a *auditor) providers(name string, by *objfile.Module) []provider {
	name = path.Base(name)
	var found []provider
	offer := func(candidate string, shipped bool, open func(string) (objfile.File, error), target string) {
		file, _ := open(target)
		shared, _ := file.(*objfile.Module)
		if shared != nil && (path.Base(candidate) == name || shared.SONAME == name) && suits(shared, by) && !isStub(candidate) && !isStub(target) {
			found = append(found, provider{candidate, shared, shipped})
		}
	}
	for _, candidate := range a.byName[stemOf(name)] {
		if target := a.realPath(candidate); a.contains(target) {
			offer(candidate, true, a.FS.Open, target)
		}
	}
	for _, candidate := range a.search.shelf()[stemOf(name)] {
		if target, err := filepath.EvalSymlinks(candidate); err == nil {
			offer(candidate, false, a.search.store.Open, target)
		}
	}
	rank(found, name, by)
	return found
}

// rank puts first the copies that serve most of an object's imports, and among those the ones with the exact name.
func rank(found []provider, name string, by *objfile.Module) {
	type ranked struct {
		provider
		served, exact int
	}
	ranks := make([]ranked, len(found))
	for i, p := range found {
		ranks[i] = ranked{provider: p}
		if len(found) > 1 {
			ranks[i].served = len(importsFrom(by, p.shared))
		}
		if path.Base(p.path) == name {
			ranks[i].exact = 1
		}
	}
	slices.SortStableFunc(ranks, func(x, y ranked) int { return cmp.Or(y.served-x.served, y.exact-x.exact) })
	for i, r := range ranks {
		found[i] = r.provider
	}
}

func (a *auditor) standIn(name string, by *loader.Object) (string, *objfile.Module) {
	if loader.IsCoreRuntime(name) || a.hostProvides(name) {
		return "", nil
	}
	if found := a.providers(name, by.Module); len(found) > 0 {
		return found[0].path, found[0].shared
	}
	return "", nil
}

// suits rules out another CPU, another C library, and what is no library at all.
func suits(library, by *objfile.Module) bool {
	glibc := func(s *objfile.Module) bool { return slices.Contains(s.Needed, "libc.so.6") }
	musl := func(s *objfile.Module) bool {
		return slices.ContainsFunc(s.Needed, func(name string) bool { return name == "libc.so" || strings.HasPrefix(name, "libc.musl-") })
	}
	if glibc(library) && musl(by) || musl(library) && glibc(by) {
		return false
	}
	return library.Arch == by.Arch && !library.Program && !library.Static && library.Unloadable == ""
}

// importsFrom lists the imports of by that a library satisfies.
func importsFrom(by, library *objfile.Module) []string {
	var names []string
	for i := range by.Imports {
		if defines(library, &by.Imports[i]) {
			names = append(names, by.Imports[i].Name)
		}
	}
	return names
}

func defines(library *objfile.Module, imported *objfile.Symbol) bool {
	return slices.ContainsFunc(library.Definitions(nil, imported.Name, imported.Hash), func(definition objfile.Symbol) bool {
		return imported.Version == "" || definition.Version == "" || definition.Version == imported.Version
	})
}

// hostProvides reports whether the running machine must supply a library, as it does a GPU driver.
func (a *auditor) hostProvides(name string) bool {
	return loader.IsHostDriver(name) || slices.ContainsFunc(a.options.HostLibraries, func(pattern string) bool {
		matched, _ := path.Match(pattern, path.Base(name))
		return matched
	})
}

func (a *auditor) displayProvider(p provider) string {
	if p.shipped {
		return a.display(p.path)
	}
	return p.path
}
