// Package library says what a file on a link line defines, whatever its format.
package library

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/ldscript"
	"linkgraph/linkcheck/internal/objfile"
)

// Files is the file system as the finished build leaves it.
type Files interface {
	Locate(path string) (string, bool)
	Open(path string) (objfile.File, error)
}

// Library is the binaries that one path stands for: the file itself, or those that a linker script names.
type Library struct {
	binaries []objfile.File
	sysroots []string
	// Incomplete is set if some file could not be read, so that it may define more than Defines says.
	Incomplete bool
}

// Open reads a library as the finished build leaves it. One that is absent defines nothing. A script that lies in one
// of the sysroots names files inside it.
func Open(f Files, path string, sysroots ...string) Library {
	l := Library{sysroots: sysroots}
	l.add(f, path, map[*objfile.Other]bool{})
	return l
}

// Fits reports whether a link for this CPU could take it.
func (l Library) Fits(arch objfile.Arch) bool {
	return !slices.ContainsFunc(l.binaries, func(file objfile.File) bool { return !arch.Accepts(objfile.ArchOf(file)) })
}

func (l *Library) sysrootOf(path string) string {
	for _, root := range l.sysroots {
		if fspath.Within(fspath.Resolved(root), fspath.Resolved(path)) {
			return root
		}
	}
	return ""
}

func (l *Library) add(f Files, path string, scripts map[*objfile.Other]bool) {
	switch file := FileAt(f, path).(type) {
	case *objfile.Module, *objfile.Archive, *objfile.Object:
		l.binaries = append(l.binaries, file)
	case *objfile.Other:
		if scripts[file] {
			return // a script may name itself
		}
		scripts[file] = true
		script, err := ldscript.Parse(file.Text)
		l.Incomplete = l.Incomplete || err != nil || len(script.Lists) == 0
		for _, named := range script.Paths(filepath.Dir(file.Path), l.sysrootOf(file.Path)) {
			l.add(f, named, scripts)
		}
	default:
		l.Incomplete = true
	}
}

// Defines reports whether a reference with no version could take the symbol from the library.
// Libraries can be huge, so they are asked for each name and never listed.
func (l Library) Defines(symbol string) bool {
	return slices.ContainsFunc(l.binaries, func(file objfile.File) bool {
		switch file := file.(type) {
		case *objfile.Module:
			return slices.ContainsFunc(file.Definitions(nil, symbol, objfile.Hash(symbol)), func(d objfile.Symbol) bool { return !d.NonDefault })
		case *objfile.Archive:
			return Member(file, symbol) != nil
		case *objfile.Object:
			return file.Definition(symbol) != nil
		}
		return false
	})
}

// Member returns the one that defines a symbol, or nil. An import library has only the pointer to a variable.
func Member(archive *objfile.Archive, symbol string) *objfile.Object {
	if member := archive.Definer(symbol); member != nil || !archive.Arch().Windows {
		return member
	}
	return archive.Definer(objfile.ImportPrefix + symbol)
}

// FileAt returns the one file at a path, or nil if there is none to read.
func FileAt(f Files, path string) objfile.File {
	if path, ok := f.Locate(path); ok {
		if file, err := f.Open(path); err == nil {
			return file
		}
	}
	return nil
}

// EachOffered visits the names that a shared library exports or an archive indexes.
func EachOffered(file objfile.File, visit func(name string)) {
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

// BareName returns "z" for /usr/lib/libz.so.
func BareName(path string) string {
	name := strings.TrimPrefix(path[strings.LastIndexByte(path, '/')+1:], "lib")
	name, _, _ = strings.Cut(strings.TrimSuffix(strings.TrimSuffix(name, ".a"), ".dll"), ".so")
	return name
}

// LinkName returns "-lz" for /usr/lib/libz.so.
func LinkName(path string) string { return "-l" + BareName(path) }
