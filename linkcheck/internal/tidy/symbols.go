package tidy

import (
	"debug/elf"
	"iter"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// objectsOf returns the compiled objects of a target, and of the object libraries that go into it.
func (s *survey) objectsOf(t *graph.Target) []*objfile.Object {
	owners := []*graph.Target{t}
	for _, source := range s.InputTargets(t) {
		if source.Type == graph.ObjectLibrary && !slices.Contains(owners, source) {
			owners = append(owners, source)
		}
	}
	var objects []*objfile.Object
	for _, owner := range owners {
		for _, unit := range s.ProductOf(owner).Units {
			if object := s.Objects.Peek(unit); object != nil {
				objects = append(objects, object)
			}
		}
	}
	return objects
}

func (s *survey) symbolsOf(t *graph.Target) iter.Seq[*objfile.Symbol] {
	return func(yield func(*objfile.Symbol) bool) {
		for _, object := range s.objectsOf(t) {
			for i := range object.Symbols {
				if !yield(&object.Symbols[i]) {
					return
				}
			}
		}
	}
}

// isInline reports whether a definition is one that C++ gives to every object that uses it.
func isInline(symbol *objfile.Symbol) bool {
	return (symbol.Weak || symbol.Unique) && (cxxname.IsMangled(symbol.Name) || strings.HasPrefix(symbol.Name, "DW.ref."))
}

// mayDefine is true of any file whose definitions are not all known.
func (s *survey) mayDefine(path, name string) bool {
	located, _ := s.Locate(path)
	switch file, _ := s.Open(located); file := file.(type) {
	case *objfile.Module:
		return file.Partial || file.Defines(name)
	case *objfile.Archive:
		return file.Partial || file.NoIndex || len(file.Definers(name)) > 0
	}
	return true
}

// filesOf returns the libraries that an item puts on a link line, or nil if that is unknown.
func (s *survey) filesOf(t *graph.Target) []string {
	return memo.Get(&s.files, t, func() []string {
		if t.Type != graph.RawName && t.File != "" {
			return []string{t.File}
		}
		var paths []string
		for _, user := range s.graph.Dependents(t, func(*graph.Edge) bool { return true }) {
			if ld := s.LinkOf(user).Replay(); ld != nil && len(paths) == 0 {
				for _, in := range ld.Inputs {
					if _, script := in.File.(*objfile.Other); !script && s.itemsOf(in)[t] {
						paths = append(paths, in.Path)
					}
				}
			}
		}
		return paths
	})
}

// usesSymbolOf reports whether any object of t may refer to something that other defines, even weakly.
func (s *survey) usesSymbolOf(t, other *graph.Target) bool {
	if other.Type == graph.InterfaceLibrary {
		return false
	}
	files := s.filesOf(other)
	if len(files) == 0 {
		return true
	}
	asked := map[string]bool{}
	for symbol := range s.symbolsOf(t) {
		if symbol.Kind == objfile.Defined || asked[symbol.Name] {
			continue
		}
		asked[symbol.Name] = true
		if slices.ContainsFunc(files, func(path string) bool { return s.mayDefine(path, symbol.Name) }) {
			return true
		}
	}
	return false
}

// isInert reports whether loading a shared library is known to run none of its code.
func (s *survey) isInert(library *objfile.Module) bool {
	return memo.Get(&s.inert, library.Path, func() bool {
		target := s.TargetAt(library.Path)
		if s.ProductOf(target) == nil {
			return hasOnlyStartFiles(library.Path)
		}
		facts := s.factsOf(s.LinkOf(target))
		if facts == nil || !s.isFresh(target) {
			return false
		}
		objects := s.objectsOf(target)
		for _, pull := range facts.ld.Pulls() {
			objects = append(objects, pull.Member.Object)
		}
		setsEntry := slices.ContainsFunc(facts.link.Link.Args, func(arg string) bool {
			return strings.Contains(arg, "-init") || strings.Contains(arg, "-fini")
		})
		return !setsEntry && !slices.ContainsFunc(objects, hasConstructors)
	})
}

func hasConstructors(object *objfile.Object) bool {
	return object.IR != objfile.NoIR || slices.ContainsFunc(object.Sections, func(section objfile.Section) bool {
		return slices.ContainsFunc([]string{".init", ".fini", ".preinit", ".ctors", ".dtors"}, func(prefix string) bool {
			return strings.HasPrefix(section.Name, prefix)
		})
	})
}

// hasOnlyStartFiles allows the one constructor and destructor that the compiler's start files add.
func hasOnlyStartFiles(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	word := uint64(8)
	if file.Class == elf.ELFCLASS32 {
		word = 4
	}
	for _, tag := range []elf.DynTag{elf.DT_INIT_ARRAYSZ, elf.DT_FINI_ARRAYSZ} {
		if sizes, err := file.DynValue(tag); err != nil || len(sizes) > 0 && sizes[0] > word {
			return false
		}
	}
	return file.Section(".dynamic") != nil && file.Section(".ctors") == nil
}
