package loader

import (
	"sync/atomic"

	"linkgraph/linkcheck/internal/objfile"
)

// Whether an import resolves does not depend on the order of the scope, only on who is in it. So one
// load's answers hold in the next, as far as the same providers are loaded.

// library is a file, under whatever names it is found.
type library struct {
	shared *objfile.Module
	// bindings sorts the strong imports by who provided them in the first load.
	bindings atomic.Pointer[[]binding]
}

type binding struct {
	provider *library // nil if there was none
	imports  []*objfile.Symbol
}

func (l *load) checkSymbols() {
	for _, object := range l.Objects[l.Inherited:] {
		if object.Opaque {
			continue
		}
		known := object.file.library.bindings.Load()
		if known == nil {
			l.bindAll(object)
			continue
		}
		for _, group := range *known {
			if l.loaded[group.provider] == nil {
				for _, imported := range group.imports {
					l.bind(object, imported)
				}
			}
		}
	}
}

func (l *load) bindAll(object *Object) {
	var groups []binding
	position := map[*library]int{}
	own := object.file.library
	imports := own.shared.Imports()
	for i := range imports {
		imported := &imports[i]
		if imported.Weak {
			continue
		}
		provider := l.bind(object, imported)
		if own.shared.Program {
			continue // no other load will hold it
		}
		at, ok := position[provider]
		if !ok {
			at, position[provider] = len(groups), len(groups)
			groups = append(groups, binding{provider: provider})
		}
		groups[at].imports = append(groups[at].imports, imported)
	}
	if !own.shared.Program {
		own.bindings.Store(&groups)
	}
}

func (l *load) bind(object *Object, imported *objfile.Symbol) *library {
	provider := l.provider(imported)
	// Binds comes last because it reads every relocation.
	if provider == nil && object.Module.Binds(imported) {
		l.Unresolved = append(l.Unresolved, Unresolved{By: object, Symbol: *imported})
	}
	return provider
}

// provider returns some loaded file that satisfies an import. It tries the root last, which other loads lack.
func (l *load) provider(imported *objfile.Symbol) *library {
	libraries := l.Objects[1:]
	if l.scope == nil {
		l.scope = &objfile.Scope{Index: &l.exports}
		for _, object := range libraries {
			l.scope.Add(object.Module)
		}
	}
	at, _ := l.scope.Find(imported.Name, imported.Hash, func(at int, definition *objfile.Symbol) bool {
		return l.libc.binds(imported, definition, libraries[at].Module)
	})
	if at >= 0 {
		return libraries[at].file.library
	}
	// A copy relocation fills the program's own definition, so that cannot be its source.
	if root := l.Objects[0]; imported.Kind == objfile.Undefined && l.satisfies(root, imported) {
		return root.file.library
	}
	return nil
}

func (l *load) satisfies(object *Object, imported *objfile.Symbol) bool {
	l.definitions = object.Module.Definitions(l.definitions[:0], imported.Name, imported.Hash)
	for i := range l.definitions {
		if l.libc.binds(imported, &l.definitions[i], object.Module) {
			return true
		}
	}
	return false
}
