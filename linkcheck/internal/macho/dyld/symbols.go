package dyld

import (
	"iter"
	"slices"

	"linkgraph/linkcheck/internal/macho/image"
	"linkgraph/linkcheck/internal/macho/system"
)

// Outcome says what comes of an import. They are ordered, so that the best of several is the greatest.
type Outcome int

const (
	// Undefined stops the load, or with lazy binding the first call.
	Undefined Outcome = iota
	// Unlikely is Undefined unless a library of macOS that the file does not link itself has the symbol.
	Unlikely
	// Unknown depends on a library that is missing.
	Unknown
	// Trusted is left to a library of macOS.
	Trusted
	// Bound has a definition, or is weak and needs none.
	Bound
)

// Binding is an import and what comes of it.
type Binding struct {
	image.Import
	Outcome Outcome
	// Link is the library that must have the symbol. It is nil if the import names none.
	Link *Link
}

// Bindings resolves an object's imports, the lazy ones too.
func (p *Process) Bindings(by *Object) iter.Seq[Binding] {
	return func(yield func(Binding) bool) {
		for _, imported := range by.Imports {
			b := Binding{Import: imported}
			switch {
			case imported.From > 0:
				b.Link = &by.Links[imported.From-1]
				b.Outcome = lookup{}.through(b.Link, imported.Name)
			case imported.From == image.Self:
				b.Outcome = lookup{}.in(by, imported.Name)
			case imported.From == image.MainProgram && p.program != nil:
				b.Outcome = lookup{}.in(p.program, imported.Name)
			case imported.From != image.MainProgram:
				b.Outcome = p.anywhere(by, imported)
			}
			if imported.Weak && b.Outcome != Trusted {
				b.Outcome = Bound
			}
			if !yield(b) {
				return
			}
		}
	}
}

// lookup holds where a symbol has been looked for, since libraries may re-export each other.
type lookup map[lookedAt]bool

type lookedAt struct {
	object *Object
	name   string
}

func (l lookup) through(link *Link, name string) Outcome {
	switch {
	case link.System != "":
		return Trusted
	case link.Missing && !link.Weak:
		return Unknown
	case link.Missing:
		return Undefined
	}
	return l.in(link.To, name)
}

// in looks in a library and in those that it re-exports, but not in the others that it needs.
func (l lookup) in(object *Object, name string) Outcome {
	export, exported := object.Exports[name]
	if exported && export.From == image.Self {
		return Bound
	}
	if l[lookedAt{object, name}] {
		return Undefined
	}
	l[lookedAt{object, name}] = true
	if exported {
		return l.through(&object.Links[export.From-1], export.Name)
	}
	best := Undefined
	for i := range object.Links {
		if object.Links[i].Reexported {
			best = max(best, l.through(&object.Links[i], name))
		}
	}
	return best
}

// anywhere is the lookup in the flat namespace.
func (p *Process) anywhere(by *Object, imported image.Import) Outcome {
	if _, own := by.Exports[imported.Name]; own || p.Defines(imported.Name) {
		return Bound
	}
	// The linker leaves a symbol to dynamic lookup only if no library on its line has it. So those of
	// the system's libraries that the file links are ruled out, unless its namespace is flat.
	if by.Flat || imported.From == image.Coalesced || system.IsRuntime(imported.Name) {
		return Trusted
	}
	outcome := Undefined
	for _, object := range p.Objects {
		for _, link := range object.Links {
			if link.Missing && link.To == nil && !link.Weak {
				return Unknown
			}
			if link.System != "" && !slices.ContainsFunc(by.Links, func(own Link) bool { return own.System == link.System }) {
				outcome = Unlikely
			}
		}
	}
	return outcome
}

// Defines reports whether any loaded object exports a symbol.
func (p *Process) Defines(name string) bool {
	return slices.ContainsFunc(p.Objects, func(object *Object) bool {
		_, exported := object.Exports[name]
		return exported
	})
}
