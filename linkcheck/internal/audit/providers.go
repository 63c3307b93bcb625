package audit

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
)

// shelf lists paths by their stem, so that libx.so.1.2 is found when libx.so.1 is wanted.
type shelf map[string][]string

func (s shelf) add(name string) { s[stemOf(name)] = append(s[stemOf(name)], name) }

// searchIndex holds the --search folders, which are always this machine's. They are walked on first need.
type searchIndex struct {
	store *objfile.Store
	shelf func() shelf
}

func newSearchIndex(store *objfile.Store, dirs []string) (*searchIndex, error) {
	var tops []string
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("cannot search %s: it is not a folder", dir)
		}
		top, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		tops = append(tops, top)
	}
	return &searchIndex{store: store, shelf: sync.OnceValue(func() shelf { return walkSearch(tops) })}, nil
}

// walkSearch keeps the order of the folders, and within each puts shallow files first.
func walkSearch(tops []string) shelf {
	found := shelf{}
	for _, top := range tops {
		var names []string
		// The slash has a top that is itself a link followed. A folder that cannot be read provides nothing.
		_ = filepath.WalkDir(top+"/", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && looksLikeLibrary(name) {
				names = append(names, name)
			}
			return nil
		})
		slices.SortStableFunc(names, func(x, y string) int { return cmp.Compare(strings.Count(x, "/"), strings.Count(y, "/")) })
		for _, name := range names {
			found.add(name)
		}
	}
	return found
}

// provider is a file that could answer to a library's name.
type provider struct {
	path   string
	shared *objfile.Shared
	// shipped is set for a file of the subject, and unset for one under --search.
	shipped bool
}

// providers lists the usable copies of a library for an object, best first.
func (a *auditor) providers(name string, by *objfile.Shared) []provider {
	name = path.Base(name)
	var found []provider
	offer := func(candidate string, shipped bool, open func(string) (objfile.File, error), target string) {
		file, _ := open(target)
		shared, _ := file.(*objfile.Shared)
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
	return found
}

func (a *auditor) standIn(name string, by *loader.Object) (string, *objfile.Shared) {
	if loader.IsCoreRuntime(name) || a.hostProvides(name) {
		return "", nil
	}
	if found := a.providers(name, by.Shared); len(found) > 0 {
		return found[0].path, found[0].shared
	}
	return "", nil
}

// suits rules out another CPU, another C library, and what is no library at all.
func suits(library, by *objfile.Shared) bool {
	glibc := func(s *objfile.Shared) bool { return slices.Contains(s.Needed, "libc.so.6") }
	musl := func(s *objfile.Shared) bool {
		return slices.ContainsFunc(s.Needed, func(name string) bool { return name == "libc.so" || strings.HasPrefix(name, "libc.musl-") })
	}
	if glibc(library) && musl(by) || musl(library) && glibc(by) {
		return false
	}
	return library.Arch == by.Arch && !library.Program && !library.Static && library.Unloadable == ""
}

// importsFrom lists the imports of by that a library satisfies.
func importsFrom(by, library *objfile.Shared) []string {
	var names []string
	for i := range by.Imports {
		if defines(library, &by.Imports[i]) {
			names = append(names, by.Imports[i].Name)
		}
	}
	return names
}

func defines(library *objfile.Shared, imported *objfile.Symbol) bool {
	return slices.ContainsFunc(library.Definitions(nil, imported.Name, imported.Hash), func(definition objfile.Symbol) bool {
		return imported.Version == "" || definition.Version == "" || definition.Version == imported.Version
	})
}

// isStub goes by the folder, since a stub is made to look like the real library.
func isStub(name string) bool { return isStubsDir(path.Dir(name)) }

func isStubsDir(dir string) bool { return path.Base(dir) == "stubs" }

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
