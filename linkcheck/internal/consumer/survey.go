package consumer

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"linkgraph/linkcheck/internal/compiler"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/objfile"
)

// Survey is what a library offers.
type Survey struct {
	// Strong lists the definitions that are neither weak nor in a group, and so belong to this library alone.
	Strong []objfile.Symbol
	// LeavesToUser holds the references of a library's main, which may call back into the program. It is nil if there is no main.
	LeavesToUser map[string]bool
}

// Survey reads a library once.
func (r *Result) Survey(library *install.File) *Survey {
	return r.surveys.Get(library, func() *Survey {
		s := &Survey{}
		add := func(symbol objfile.Symbol) {
			if symbol.Kind != objfile.Undefined && !symbol.Weak && !symbol.Unique && !symbol.NonDefault && !symbol.Absolute && isNameable(symbol.Name) {
				s.Strong = append(s.Strong, symbol)
			}
		}
		switch file := r.Binary(library).(type) {
		case *objfile.Module:
			for symbol := range file.Exports() {
				add(symbol)
			}
			if file.Defines("main") {
				s.leave(file.Imports())
			}
		case *objfile.Archive:
			for i := range file.Len() {
				switch member, err := file.Member(i); {
				case err != nil: // the link meets it again
				case member.Definition("main") != nil:
					s.leave(member.Symbols) // a program with a main of its own never takes this member
				default:
					for _, symbol := range member.Symbols {
						add(symbol)
					}
				}
			}
		}
		return s
	})
}

func (s *Survey) leave(symbols []objfile.Symbol) {
	s.LeavesToUser = map[string]bool{}
	for _, symbol := range symbols {
		s.LeavesToUser[symbol.Name] = symbol.Kind == objfile.Undefined
	}
}

var linkerNames = []string{"main", "_init", "_fini", "_end", "_edata", "__bss_start", "_start"}

// isNameable leaves out what compilers and linkers make up.
func isNameable(name string) bool {
	return !strings.ContainsAny(name, ".$") && !slices.Contains(linkerNames, name) && !strings.HasPrefix(name, "__gnu_lto_")
}

// uses returns the names that draw in all of a library. One is enough for a shared library.
func (r *Result) uses(library *install.File) []string {
	if module, shared := r.Binary(library).(*objfile.Module); shared {
		for symbol := range module.Exports() {
			if !symbol.NonDefault && !symbol.Absolute && !symbol.Weak && !symbol.Type.IsThreadLocal() && isNameable(symbol.Name) {
				return []string{symbol.Name}
			}
		}
		return nil
	}
	return lists.Distinct(r.Survey(library).Strong, func(symbol objfile.Symbol) string {
		if symbol.Type.IsThreadLocal() {
			return "" // it takes a reference of its own kind
		}
		return symbol.Name
	})
}

var headerSuffixes = []string{".h", ".hh", ".hpp", ".hxx", ".h++", ".H", ".cuh"}

func (r *Result) findHeaders() {
	for _, file := range r.Files {
		if file.Link == "" && slices.Contains(headerSuffixes, filepath.Ext(file.Name)) && !strings.HasPrefix(file.Name, "share/") {
			r.Headers = append(r.Headers, file)
		}
	}
	identifiers := sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		for _, header := range r.Headers {
			text, _ := r.Text(header.Path)
			for name := range compiler.Identifiers(compiler.StripComments(text)) {
				names[name] = true
			}
		}
		return names
	})
	r.Mentions = func(identifier string) bool { return identifiers()[identifier] }
}

// IsPublic reports whether the installed headers have every part of a symbol's name.
func (r *Result) IsPublic(symbol string) bool {
	return !slices.ContainsFunc(cxxname.Parts(symbol), func(part string) bool {
		return !r.Mentions(strings.TrimPrefix(part, "~")) && !strings.HasPrefix(part, "operator")
	})
}

// IsForCXX reports whether a library's users write C++: it has no C function, or its headers offer C++ ones.
func (r *Result) IsForCXX(library *install.File) bool {
	strong := r.Survey(library).Strong
	inCXX := func(symbol objfile.Symbol) bool { return cxxname.IsMangled(symbol.Name) }
	if !slices.ContainsFunc(strong, inCXX) {
		return false
	}
	return !slices.ContainsFunc(strong, func(symbol objfile.Symbol) bool { return !inCXX(symbol) && symbol.Type.IsCode() }) ||
		slices.ContainsFunc(strong, func(symbol objfile.Symbol) bool { return inCXX(symbol) && r.IsPublic(symbol.Name) })
}
