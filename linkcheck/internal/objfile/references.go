package objfile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
)

// eachReference visits the names whose addresses the file takes. It matches bit patterns and decodes
// nothing: a chance match would have to hit one of a few exact addresses.
func (d *dynamicFile) eachReference(code []region, names map[uint64]string, visit func(name string)) {
	lowest, highest := ^uint64(0), uint64(0)
	for address := range names {
		lowest, highest = min(lowest, address), max(highest, address)
	}
	refer := func(address uint64) {
		if address >= lowest && address <= highest {
			if name, ok := names[address]; ok {
				visit(name)
			}
		}
	}
	width := d.pick(4, 8)
	words := func(data []byte, first, step int) {
		for at := first; at+width <= len(data); at += step {
			refer(d.word(data, at))
		}
	}
	// A pointer in data is the addend of a relocation, or else is stored in place.
	relocations, _ := span(d.at(elf.DT_RELA), 0, d.tags[elf.DT_RELASZ])
	words(relocations, 2*width, 3*width)
	for _, p := range d.segments {
		const largestPointerData = 16 << 20
		if p.kind == elf.PT_LOAD && p.flags&elf.PF_W != 0 {
			words(p.data[:min(len(p.data), largestPointerData)], int(-p.address%uint64(width)), width)
		}
	}
	for _, r := range code {
		switch d.Machine {
		case elf.EM_X86_64:
			d.x86References(r, refer)
		case elf.EM_AARCH64:
			arm64References(r, refer)
		}
	}
}

func (d *dynamicFile) x86References(code region, refer func(address uint64)) {
	const lea, movToRegister = 0x8d, 0xb8
	for at := 0; ; {
		next := bytes.IndexByte(code.data[at:], lea)
		if next < 0 {
			break
		}
		if at += next + 1; at+5 <= len(code.data) && code.data[at]&0xc7 == 0x05 {
			refer(code.address + uint64(at+5) + uint64(int32(d.u32(code.data, at+1))))
		}
	}
	if d.fileType() == elf.ET_EXEC {
		for at, b := range code.data {
			if b&^7 == movToRegister {
				refer(uint64(d.u32(code.data, at+1)))
			}
		}
	}
}

// arm64References pairs each add with the last adrp into its register, and also takes adr.
func arm64References(code region, refer func(address uint64)) {
	var pages [32]uint64
	for at := 0; at+4 <= len(code.data); at += 4 {
		word, pc := binary.LittleEndian.Uint32(code.data[at:]), code.address+uint64(at)
		distance := uint64(int32(word>>5<<13)>>11 | int32(word>>29&3))
		switch {
		case word&0x9f000000 == 0x90000000:
			pages[word&31] = pc&^0xfff + distance<<12
		case word&0x9f000000 == 0x10000000:
			refer(pc + distance)
		case word&0xffc00000 == 0x91000000:
			refer(pages[word>>5&31] + uint64(word>>10&0xfff))
		}
	}
}
