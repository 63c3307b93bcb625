package objfile

import (
	"debug/elf"
	"iter"
	"sync"
)

// Relocation is one use of a symbol by a section.
type Relocation struct {
	Offset uint64
	Type   uint32
	// Global indexes Object.Symbols. It is negative for a local symbol, which lies in Section.
	Global  int
	Section uint32

	symbol int
}

// relocations yields the offset, symbol number and type of each entry of a REL or RELA table.
func (m *image) relocations(table []byte, addends bool, yield func(offset uint64, symbol int, kind uint32) bool) {
	width := m.pick(4, 8)
	size := 2 * width
	if addends {
		size += width
	}
	for at := 0; at+size <= len(table); at += size {
		info := m.word(table, at+width)
		symbol, kind := info>>8, info&0xff
		if m.wide {
			symbol, kind = info>>32, info&0xffffffff
		}
		if m.wide && !m.big && m.Machine == elf.EM_MIPS { // the symbol comes first whatever the byte order
			symbol, kind = info&0xffffffff, info>>56
		}
		if !yield(m.word(table, at), int(symbol), uint32(kind)) {
			return
		}
	}
}

// Relocations yields the relocations that apply to a section.
func (o *Object) Relocations(section int) iter.Seq[Relocation] {
	return func(yield func(Relocation) bool) {
		table := o.Sections[section].relocations
		if table == nil || o.IR == GCCSlim {
			return
		}
		if o.coff != nil {
			o.coff.relocations(table.data, len(o.Sections), yield)
			return
		}
		count := o.table.count()
		visit := func(offset uint64, symbol int, kind uint32) bool {
			if symbol <= 0 || symbol >= count {
				return true
			}
			r := Relocation{Offset: offset, Type: kind, Global: symbol - o.firstGlobal, symbol: symbol}
			if r.Global < 0 {
				if r.Section = o.sectionOf(symbol); int(r.Section) >= len(o.Sections) {
					r.Section = 0
				}
			}
			return yield(r)
		}
		if table.Type == shtCREL {
			compactRelocations(table.data, visit)
		} else {
			o.table.relocations(table.data, table.Type == elf.SHT_RELA, visit)
		}
	}
}

// FrameRecords splits the relocations of an .eh_frame section by record. A function's record starts
// with a relocation that names the function, and goes on with its exception table. The records that
// functions share name personality routines.
func (o *Object) FrameRecords(section int) (functions [][]Relocation, shared []Relocation) {
	data := o.Sections[section].data
	var end uint64
	isShared, fresh := false, false
	for r := range o.Relocations(section) {
		for r.Offset >= end && end < uint64(len(data)) {
			isShared, fresh = o.table.u32(data, int(end)+4) == 0, true
			end += 4 + uint64(o.table.u32(data, int(end)))
		}
		switch {
		case isShared:
			shared = append(shared, r)
		case fresh || len(functions) == 0:
			functions, fresh = append(functions, []Relocation{r}), false
		default:
			functions[len(functions)-1] = append(functions[len(functions)-1], r)
		}
	}
	return functions, shared
}

// Addressing is how a relocation ties code to an address.
type Addressing uint8

// The ways in which code can fail to be position-independent.
const (
	// Absolute is an address narrower than a pointer, which the loader cannot adjust.
	Absolute Addressing = iota + 1
	// Relative is a direct offset, which cannot reach a symbol in another module.
	Relative
	// LocalExec is a thread-local offset that only a program can know.
	LocalExec
	// Text is a pointer in a read-only section.
	Text
)

// FixedAddress is a relocation that some position-independent outputs cannot take.
type FixedAddress struct {
	Addressing Addressing
	In         int // the section that holds it
	Global     int // as in Relocation
	Symbol     string
	TypeName   string
}

// FixedAddresses returns each distinct such relocation. It knows x86-64 and AArch64.
func (o *Object) FixedAddresses() []FixedAddress {
	o.scan()
	return o.fixed
}

// Use says that a section has a relocation against one of Object.Symbols.
type Use struct{ Section, Global uint32 }

// Uses returns each distinct use of an undefined or common symbol, or of a weak external, by a section that is loaded at run time.
func (o *Object) Uses() []Use {
	o.scan()
	return o.uses
}

// scan faults for every caller if the file has shrunk, so that none goes on with half an answer.
func (o *Object) scan() {
	o.scanOnce.Do(func() { o.scanned = sync.OnceFunc(o.scanRelocations) })
	o.scanned()
}

func (o *Object) scanRelocations() {
	type key struct {
		addressing      Addressing
		section, symbol int
	}
	seen, lastUser := map[key]bool{}, make([]int, len(o.Symbols))
	for i := range o.Sections {
		section := &o.Sections[i]
		if section.Flags&elf.SHF_ALLOC == 0 {
			continue
		}
		for r := range o.Relocations(i) {
			if r.Global >= 0 && lastUser[r.Global] != i && (o.Symbols[r.Global].Kind != Defined || o.Arch.Windows && o.Symbols[r.Global].Weak) {
				lastUser[r.Global], o.uses = i, append(o.uses, Use{Section: uint32(i), Global: uint32(r.Global)})
			}
			addressing := o.addressing(r, section)
			if addressing == 0 || section.Name == ".eh_frame" || seen[key{addressing, i, r.symbol}] {
				continue
			}
			seen[key{addressing, i, r.symbol}] = true
			name := elf.R_X86_64(r.Type).String()
			if o.Arch.Machine == elf.EM_AARCH64 {
				name = elf.R_AARCH64(r.Type).String()
			}
			o.fixed = append(o.fixed, FixedAddress{Addressing: addressing, In: i, Global: r.Global, Symbol: o.symbolName(r.symbol), TypeName: name})
		}
	}
}

func (o *Object) addressing(r Relocation, in *Section) Addressing {
	var addressing Addressing
	switch {
	case o.Arch.Class != elf.ELFCLASS64, o.Arch.Windows:
	case o.Arch.Machine == elf.EM_X86_64:
		addressing = x86Addressing(elf.R_X86_64(r.Type))
	case o.Arch.Machine == elf.EM_AARCH64:
		addressing = arm64Addressing(elf.R_AARCH64(r.Type))
	}
	switch {
	case addressing == Text && in.Flags&elf.SHF_WRITE != 0,
		addressing == Relative && (r.Global < 0 || o.Symbols[r.Global].Visibility != Default && o.Symbols[r.Global].Kind != Undefined),
		r.Global < 0 && r.Section == 0:
		return 0
	}
	return addressing
}

func x86Addressing(kind elf.R_X86_64) Addressing {
	switch kind {
	case elf.R_X86_64_32, elf.R_X86_64_32S, elf.R_X86_64_16, elf.R_X86_64_8:
		return Absolute
	case elf.R_X86_64_PC32, elf.R_X86_64_PC16, elf.R_X86_64_PC8:
		return Relative
	case elf.R_X86_64_TPOFF32:
		return LocalExec
	case elf.R_X86_64_64:
		return Text
	}
	return 0
}

func arm64Addressing(kind elf.R_AARCH64) Addressing {
	switch {
	case kind == elf.R_AARCH64_ABS32, kind >= elf.R_AARCH64_MOVW_UABS_G0 && kind <= elf.R_AARCH64_MOVW_UABS_G3:
		return Absolute
	case kind >= elf.R_AARCH64_LD_PREL_LO19 && kind <= elf.R_AARCH64_ADR_PREL_PG_HI21_NC:
		return Relative
	case kind >= elf.R_AARCH64_TLSLE_MOVW_TPREL_G2 && kind <= elf.R_AARCH64_TLSLE_ADD_TPREL_LO12_NC:
		return LocalExec
	case kind == elf.R_AARCH64_ABS64:
		return Text
	}
	return 0
}
