package audit

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/rules/load"
)

// nameIndex lists paths by their stem, so that libx.so.1.2 is found when libx.so.1 is wanted.
type nameIndex map[string][]string

func (s nameIndex) add(name string) { s[load.Stem(name)] = append(s[load.Stem(name)], name) }

// searchIndex holds the --search folders, which are always this machine's. They are walked on first need.
type searchIndex struct {
	store   *objfile.Store
	names   func() nameIndex
	machine func() *loader.Loader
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
	return &searchIndex{
		store: store, names: sync.OnceValue(func() nameIndex { return walkSearch(tops) }),
		machine: sync.OnceValue(func() *loader.Loader {
			return loader.New(artifact.Machine(store), loader.Options{LibraryPath: loader.OwnLibraryPath(), KnownToBind: func(*loader.Process) bool { return true }})
		}),
	}, nil
}

// onMachine returns the library that this machine's loader gives a file, or nil.
func (s *searchIndex) onMachine(name, file string) *load.Copy {
	process, err := s.machine().Load(file)
	if err != nil || !process.Dynamic() {
		return nil
	}
	found, _ := process.Search(process.Objects[0], name)
	if found == "" || loader.IsStub(found) {
		return nil
	}
	opened, _ := process.FS().Open(found)
	module, _ := opened.(*objfile.Module)
	return &load.Copy{Path: filepath.Join(process.RealPath(filepath.Dir(found)), filepath.Base(found)), Module: module, Outside: true}
}

// walkSearch keeps the order of the folders, and within each puts shallow files first.
func walkSearch(tops []string) nameIndex {
	found := nameIndex{}
	for _, top := range tops {
		var names []string
		// The slash has a top that is itself a link followed. A folder that cannot be read provides nothing.
		_ = filepath.WalkDir(top+"/", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && looksLikeAnyLibrary(name) {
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
