package replay

import (
	"path/filepath"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// Libraries finds library files, and the nodes of the graph that stand for them.
type Libraries struct {
	files *Files
	// Sysroots lists those of the plan's links.
	Sysroots     func() []string
	opened       map[string]library.Library
	bySONAME     map[[2]string]*objfile.Module
	libraryFiles map[string][]string
}

// Defines reports whether the library at a path offers a symbol.
func (l *Libraries) Defines(path, symbol string) bool { return l.Open(path).Defines(symbol) }

// Offers is Defines, for a library that a link could take.
func (l *Libraries) Offers(link *Link, path, symbol string) bool {
	return l.Defines(path, symbol) && l.Open(path).Fits(link.Module.Arch)
}

// Open follows linker scripts as the plan's links would.
func (l *Libraries) Open(path string) library.Library {
	return memo.Get(&l.opened, path, func() library.Library { return library.Open(l.files, path, l.Sysroots()...) })
}

// WithSONAME finds a library with this SONAME, under whatever name: on the link line of the library that
// needs it, among the project's targets, or beside that library.
func (l *Libraries) WithSONAME(soname string, u User) *objfile.Module {
	return memo.Get(&l.bySONAME, [2]string{soname, u.Path}, func() *objfile.Module {
		if ld := l.files.LinkOf(u.Target).Replay(); ld != nil {
			for _, in := range ld.Inputs {
				if in.Module() != nil && in.NeededName() == soname {
					return in.Module()
				}
			}
		}
		var candidates []string
		for _, target := range l.files.plan.Graph.Targets() {
			if target.File != "" && target.Type != graph.StaticLibrary && target.Type != graph.Executable {
				candidates = append(candidates, target.File, filepath.Join(filepath.Dir(target.File), soname))
			}
		}
		for _, candidate := range append(candidates, filepath.Join(filepath.Dir(u.Path), soname)) {
			if shared, ok := library.FileAt(l.files, candidate).(*objfile.Module); ok && (shared.SONAME == soname || filepath.Base(candidate) == soname) {
				return shared
			}
		}
		return nil
	})
}

// ProviderTarget also finds the raw -l item by which the user's own link got the library.
func (l *Libraries) ProviderTarget(provider *objfile.Module, u User) *graph.Target {
	if ld := l.files.LinkOf(u.Target).Replay(); ld != nil {
		for _, in := range ld.Inputs {
			if in.Module() == provider {
				return l.TargetOf(in)
			}
		}
	}
	return l.files.TargetAt(provider.Path)
}

// TargetOf also finds the raw item behind a -l option.
func (l *Libraries) TargetOf(in *linker.Input) *graph.Target {
	if target := l.files.TargetAt(in.Path); target != nil {
		return target
	}
	if in.Script != "" {
		if target := l.files.TargetAt(in.Script); target != nil {
			return target
		}
		return l.RawItem(library.LinkName(in.Script))
	}
	return l.RawItem(in.Spelled)
}

// RawItem finds the item that CMake turned into this word of a link line.
func (l *Libraries) RawItem(word string) *graph.Target {
	for _, name := range []string{word, strings.TrimPrefix(word, "-l")} {
		if item := l.files.plan.Graph.Find(name); item != nil && item.Type.IsRaw() {
			return item
		}
	}
	return nil
}

// In lists what -l could find in a directory, shared libraries first.
func (l *Libraries) In(dir string) []string {
	return memo.Get(&l.libraryFiles, dir, func() []string {
		var paths []string
		for _, suffix := range []string{".so", ".a"} {
			for _, name := range l.files.List(dir) {
				if strings.HasPrefix(name, "lib") && strings.HasSuffix(name, suffix) {
					paths = append(paths, filepath.Join(dir, name))
				}
			}
		}
		return paths
	})
}
