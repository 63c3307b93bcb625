package loader

import (
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// libc is what differs between the two loaders.
type libc interface {
	// preloads lists what the system loads into every program.
	preloads() []string
	// ownName gives the name, if any, by which an object answers later requests without a search.
	ownName(object *Object) string
	// learnt gives the further name, if any, that an object gains when a search leads to it.
	learnt(object *Object, name string) string
	// isSelf reports whether a name means the loader itself.
	isSelf(name string) bool
	// expand gives the possible values of a DT_NEEDED or LD_LIBRARY_PATH entry.
	expand(entry string, origin func() string) []string
	// runPath gives the directories of an RPATH or RUNPATH.
	runPath(entries []string, origin func() string) []string
	// trusted gives the entries of a program's run path that count in secure mode.
	trusted(entries []string, origin func() string) []string
	// relocates reports whether it applies a file's DT_RELR.
	relocates(*objfile.Module) bool
	// subdirs lists the places within a directory that come before the directory itself.
	subdirs(dir string) []string
	// search visits the places for a name in order, until one ends the search.
	search(q *query, libraryPath *searchPath)
	// opener gives the object whose paths serve a dlopen.
	opener(caller, root *Object) *Object
	// vet decides what a readable library does to a search.
	vet(c *candidate)
	// binds reports whether a definition in a library satisfies a reference.
	binds(reference, definition *objfile.Symbol, in *objfile.Module) bool
	// lacks reports whether a library fails a version requirement of an object.
	lacks(l *load, by, in *Object, need objfile.VersionNeed) bool
}

type systemKey struct {
	interpreter string
	arch        objfile.Arch
}

// system is one installed loader, with all that it has learnt about the file system.
type system struct {
	*Loader
	systemKey
	libc libc
	// self is nil if the loader's own file is absent or unusable.
	self *candidate

	dirs        memo.Table[string, *directory]
	searchPaths memo.Table[string, *searchPath]
	candidates  memo.Table[string, *candidate]
	byShared    memo.Table[*objfile.Module, *library]
	byRealPath  memo.Table[string, *library]
	exports     objfile.Index
	// lastSize is the previous load's number of objects, by which the next sizes its tables.
	lastSize atomic.Int32
}

func (l *Loader) systemFor(root *objfile.Module) *system {
	key := systemKey{interpreter: root.Interpreter, arch: root.Arch}
	if key.interpreter == "" {
		key.interpreter = l.usualInterpreter(root)
	}
	return l.systems.Get(key, func() *system {
		s := &system{Loader: l, systemKey: key}
		if isMusl(key.interpreter) || isMusl(l.realPath(l.absolute(key.interpreter))) {
			s.libc = newMusl(s)
		} else {
			s.libc = newGlibc(s)
		}
		if self := s.open(l.absolute(key.interpreter)); self.shared != nil {
			s.self = self
		}
		return s
	})
}

func isMusl(interpreter string) bool {
	return strings.HasPrefix(path.Base(interpreter), "ld-musl-") || path.Base(interpreter) == "libc.so"
}

// usualInterpreter chooses for a library: by the libc that it needs, or else by the one installed.
func (l *Loader) usualInterpreter(library *objfile.Module) string {
	port := ports[library.Arch]
	musl := UsualInterpreter(library.Arch, true)
	exists := func(path string) bool {
		_, err := l.fs.Open(path)
		return err == nil
	}
	switch {
	case slices.Contains(library.Needed, "libc.so.6"):
		return port.interpreter
	case NeedsMusl(library), port.interpreter != "" && !exists(port.interpreter) && exists(musl):
		return musl
	}
	return port.interpreter
}
