package objfile

import (
	"debug/elf"
	"iter"
)

// What follows is for x86-64, whose medium code model keeps large data in sections of their own.

const shfLarge = 0x10000000

// IsNear reports whether a section must lie within 2 GiB of the code.
func (s *Section) IsNear() bool {
	return s.Flags&elf.SHF_ALLOC != 0 && s.Flags&(elf.SHF_TLS|shfLarge) == 0
}

func (o *Object) measure() {
	for i := range o.Sections {
		if s := &o.Sections[i]; s.IsNear() {
			o.StaticSize += s.Size
		}
	}
	for i := range o.Symbols {
		if o.Symbols[i].Kind == Common {
			_, size := o.Extent(i)
			o.StaticSize += size
		}
	}
}

// Extent returns where one of Symbols starts in its section, and its size. A large common symbol has none.
func (o *Object) Extent(global int) (value, size uint64) {
	if !o.IR.HasMachineCode() || o.table.image == nil || o.Arch.Windows || o.table.section(o.firstGlobal+global) == largeCommon {
		return 0, 0
	}
	return o.table.extent(o.firstGlobal + global)
}

func (t *symbolTable) extent(i int) (value, size uint64) {
	return t.word(t.entry(i), t.pick(4, 8)), t.word(t.entry(i), t.pick(8, 16))
}

// NearUse is a 32-bit relocation in code.
type NearUse struct {
	In uint32
	// Global and Section are as in Relocation. Offset counts from that symbol or section.
	Global  int
	Section uint32
	Offset  int64
	// Reach is the first distance that does not fit.
	Reach uint64
}

// NearUses reads only RELA tables.
func (o *Object) NearUses() iter.Seq[NearUse] {
	return func(yield func(NearUse) bool) {
		for i := range o.Sections {
			table := o.Sections[i].relocations
			if table == nil || table.Type != elf.SHT_RELA || !o.table.wide || o.Sections[i].Flags&elf.SHF_EXECINSTR == 0 || !o.IR.HasMachineCode() {
				continue
			}
			for entry := table.data; len(entry) >= 24; entry = entry[24:] {
				kind, symbol := elf.R_X86_64(o.table.u32(entry, 8)), int(o.table.u32(entry, 12))
				if symbol >= o.table.count() || kind != elf.R_X86_64_PC32 && kind != elf.R_X86_64_32S && kind != elf.R_X86_64_32 {
					continue
				}
				use := NearUse{In: uint32(i), Global: symbol - o.firstGlobal, Offset: int64(o.table.word(entry, 16)), Reach: 1 << 31}
				if kind == elf.R_X86_64_32 {
					use.Reach *= 2
				}
				if use.Global < 0 {
					value, _ := o.table.extent(symbol)
					use.Section, use.Offset = o.sectionOf(symbol), use.Offset+int64(value)
				}
				if !yield(use) {
					return
				}
			}
		}
	}
}
