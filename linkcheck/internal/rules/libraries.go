package rules

import (
	"path/filepath"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// This file finds library files, and the nodes of the graph that stand for them.

// defines reports whether the library at a path offers a symbol.
func (q *inquiry) defines(path, symbol string) bool {
	return memo.Get(&q.opened, path, func() library.Library { return library.Open(q.Result, path) }).Defines(symbol)
}

// withSONAME finds a library with this SONAME, under whatever name: on the link line of the library that
// needs it, among the project's targets, or beside that library.
func (q *inquiry) withSONAME(soname string, u user) *objfile.Module {
	return memo.Get(&q.bySONAME, [2]string{soname, u.path}, func() *objfile.Module {
		if ld := q.Replay(q.LinkOf(u.target)); ld != nil {
			for _, in := range ld.Inputs {
				if in.Module() != nil && in.NeededName() == soname {
					return in.Module()
				}
			}
		}
		var candidates []string
		for _, target := range q.graph.Targets() {
			if target.File != "" && target.Type != graph.StaticLibrary && target.Type != graph.Executable {
				candidates = append(candidates, target.File, filepath.Join(filepath.Dir(target.File), soname))
			}
		}
		for _, candidate := range append(candidates, filepath.Join(filepath.Dir(u.path), soname)) {
			if shared, ok := library.FileAt(q.Result, candidate).(*objfile.Module); ok && (shared.SONAME == soname || filepath.Base(candidate) == soname) {
				return shared
			}
		}
		return nil
	})
}

// providerTarget also finds the raw -l item by which the user's own link got the library.
func (q *inquiry) providerTarget(provider *objfile.Module, u user) *graph.Target {
	if ld := q.Replay(q.LinkOf(u.target)); ld != nil {
		for _, in := range ld.Inputs {
			if in.Module() == provider {
				return q.targetOf(in)
			}
		}
	}
	return q.TargetAt(provider.Path)
}

// targetOf also finds the raw item behind a -l option.
func (q *inquiry) targetOf(in *linker.Input) *graph.Target {
	if target := q.TargetAt(in.Path); target != nil {
		return target
	}
	if in.Script != "" {
		if target := q.TargetAt(in.Script); target != nil {
			return target
		}
		return q.rawItem(linkName(in.Script))
	}
	return q.rawItem(in.Spelled)
}

// rawItem finds the item that CMake turned into this word of a link line.
func (q *inquiry) rawItem(word string) *graph.Target {
	for _, name := range []string{word, strings.TrimPrefix(word, "-l")} {
		if item := q.graph.Find(name); item != nil && item.Type.IsRaw() {
			return item
		}
	}
	return nil
}

// bareName returns "z" for /usr/lib/libz.so.
func bareName(path string) string {
	name := strings.TrimPrefix(path[strings.LastIndexByte(path, '/')+1:], "lib")
	name, _, _ = strings.Cut(strings.TrimSuffix(name, ".a"), ".so")
	return name
}

func linkName(path string) string { return "-l" + bareName(path) }

func (q *inquiry) searchDirs(f *failure) []string {
	return memo.Get(&q.searchPaths, f.home, func() []string {
		ld := q.Replay(f.home)
		if ld == nil {
			return nil
		}
		return distinct(ld.SearchDirs, func(dir string) string { return q.Store.Canonical(dir + "/.") })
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

// eachOffered visits the names that a shared library exports or an archive indexes.
func eachOffered(file objfile.File, visit func(name string)) {
	switch file := file.(type) {
	case *objfile.Module:
		for export := range file.Exports() {
			visit(export.Name)
		}
	case *objfile.Archive:
		for _, entry := range file.Index() {
			visit(entry.Name)
		}
	}
}
