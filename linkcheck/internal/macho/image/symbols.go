package image

import (
	"cmp"
	"debug/macho"
	"encoding/binary"
)

// The bits of a symbol's type, and of its description.
const (
	symbolExternal = 0x01
	symbolPlace    = 0x0e
	symbolPrivate  = 0x10
	symbolDebug    = 0xe0
	symbolWeakUse  = 0x40
)

// readUndefined takes the imports of an old image from its symbol table.
func (r *reader) readUndefined() error {
	return r.eachExternal(func(table *cursor, name string, symbol macho.Nlist32) {
		if symbol.Type&symbolPlace != 0 {
			return
		}
		from := Ordinal(symbol.Desc >> 8)
		if from >= 0xfe {
			from -= 0x100
		}
		if r.Flat {
			from = Anywhere
		}
		r.addImport(table, Import{Name: name, From: from, Weak: symbol.Desc&symbolWeakUse != 0})
	})
}

// readDefined does the same for exports.
func (r *reader) readDefined() error {
	return r.eachExternal(func(_ *cursor, name string, symbol macho.Nlist32) {
		if symbol.Type&symbolPlace != 0 {
			r.Exports[name] = Export{}
		}
	})
}

func (r *reader) eachExternal(use func(table *cursor, name string, symbol macho.Nlist32)) error {
	// A wide entry differs only by a longer address at its end.
	extra := 0
	if r.wide {
		extra = 4
	}
	size := uint64(binary.Size(macho.Nlist32{}) + extra)
	table := r.file.part(uint64(r.symbols.Symoff), uint64(r.symbols.Nsyms)*size, "symbol table")
	names := r.file.part(uint64(r.symbols.Stroff), uint64(r.symbols.Strsize), "string table")
	for table.more() && names.err == nil {
		symbol := decode[macho.Nlist32](table)
		table.fixed(extra)
		if symbol.Type&(symbolDebug|symbolPrivate|symbolExternal) == symbolExternal {
			use(table, r.nameAt(names, uint64(symbol.Name)), symbol)
		}
	}
	return cmp.Or(table.err, names.err)
}
