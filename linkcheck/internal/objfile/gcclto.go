package objfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

const (
	// slimMark is the one ordinary symbol of an object that holds only bytecode.
	slimMark       = "__gnu_lto_slim"
	gccSections    = ".gnu.lto_"
	gccSymbolTable = gccSections + ".symtab"
)

var gccVisibility = [4]Visibility{Default, Protected, Hidden, Hidden}

func (o *Object) readGCCSymbols() error {
	if !slices.ContainsFunc(o.Sections, func(s Section) bool { return strings.HasPrefix(s.Name, gccSymbolTable) }) {
		return nil
	}
	if o.IR = GCCFat; !slices.ContainsFunc(o.Symbols, func(s Symbol) bool { return s.Name == slimMark }) {
		return nil
	}
	o.IR, o.Symbols = GCCSlim, nil
	return o.eachGCCSymbol(func(s Symbol, _ string, _ uint32) { o.Symbols = append(o.Symbols, s) })
}

// eachGCCSymbol reads the tables that GCC's linker plugin would report. Each record is a name and a
// COMDAT name, both ending in NUL, then a kind byte, a visibility byte, a size and a slot.
func (o *Object) eachGCCSymbol(visit func(s Symbol, unit string, slot uint32)) error {
	for i := range o.Sections {
		unit, isTable := strings.CutPrefix(o.Sections[i].Name, gccSymbolTable)
		for table := o.Sections[i].data; isTable && len(table) > 0; {
			name, rest, _ := bytes.Cut(table, []byte{0})
			comdat, rest, _ := bytes.Cut(rest, []byte{0})
			const slotAt, tail = 10, 14
			if len(rest) < tail || rest[0] > 4 {
				return o.table.damaged("its LTO symbol table has a bad record")
			}
			s := Symbol{
				Kind: [...]Kind{Defined, Defined, Undefined, Undefined, Common}[rest[0]],
				Weak: rest[0] == 1 || rest[0] == 3, Unique: len(comdat) > 0, Visibility: gccVisibility[rest[1]&3],
			}
			s.setNameFor(o.Arch, text(name))
			visit(s, strings.TrimPrefix(unit, "."), binary.NativeEndian.Uint32(rest[slotAt:]))
			table = rest[tail:]
		}
	}
	return nil
}

// BytecodeSymbol is a symbol as the compiler's optimiser knows it.
type BytecodeSymbol struct {
	Symbol
	// Slot is how GCC refers to it. It is empty for LLVM.
	Slot string
}

// Bytecode returns the file that the compiler's optimiser reads, and its symbols. It is nil if there is none.
func (o *Object) Bytecode() (data []byte, symbols []BytecodeSymbol, err error) {
	if o.IR.IsLLVM() {
		module, err := readBitcode(o.Path, o.bitcode)
		if err != nil {
			return nil, nil, err
		}
		for _, s := range module.Symbols {
			symbols = append(symbols, BytecodeSymbol{Symbol: s})
		}
		return o.bitcode, symbols, nil
	}
	err = o.eachGCCSymbol(func(s Symbol, unit string, slot uint32) {
		symbols = append(symbols, BytecodeSymbol{s, fmt.Sprint(slot, " ", unit)})
	})
	return o.table.data, symbols, err
}
