package objfile

import (
	"bytes"
	"slices"
	"strings"
)

// slimMark is the one ordinary symbol of an object that holds only bytecode.
const slimMark = "__gnu_lto_slim"

var gccVisibility = [4]Visibility{Default, Protected, Hidden, Hidden}

// readGCCSymbols reads the table that GCC's linker plugin would report. Each record is a name and a
// COMDAT name, both ending in NUL, then a kind byte, a visibility byte, a size and a slot.
func (o *Object) readGCCSymbols() error {
	var tables [][]byte
	for i := range o.Sections {
		if strings.HasPrefix(o.Sections[i].Name, ".gnu.lto_.symtab") {
			tables = append(tables, o.Sections[i].data)
		}
	}
	if tables == nil {
		return nil
	}
	if o.IR = GCCFat; !slices.ContainsFunc(o.Symbols, func(s Symbol) bool { return s.Name == slimMark }) {
		return nil
	}
	o.IR, o.Symbols = GCCSlim, nil
	for _, table := range tables {
		for len(table) > 0 {
			name, rest, _ := bytes.Cut(table, []byte{0})
			comdat, rest, _ := bytes.Cut(rest, []byte{0})
			const tail = 14
			if len(rest) < tail || rest[0] > 4 {
				return o.table.damaged("its LTO symbol table has a bad record")
			}
			s := Symbol{
				Kind: [...]Kind{Defined, Defined, Undefined, Undefined, Common}[rest[0]],
				Weak: rest[0] == 1 || rest[0] == 3, Unique: len(comdat) > 0, Visibility: gccVisibility[rest[1]&3],
			}
			s.setName(text(name))
			o.Symbols, table = append(o.Symbols, s), rest[tail:]
		}
	}
	return nil
}
