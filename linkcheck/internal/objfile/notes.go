package objfile

import (
	"debug/elf"
	"math/bits"
	"slices"
)

// eachNote visits the notes of one owner and type, through the program headers.
func (s *Module) eachNote(wanted string, kind uint32, visit func(body []byte, whole bool)) {
	d := s.dynamic
	if d == nil {
		return
	}
	for _, p := range d.segments {
		if p.kind != elf.PT_NOTE {
			continue
		}
		// Fields are padded to four bytes in either class, unless the segment asks for eight.
		align := uint64(4)
		if p.align == 8 {
			align = 8
		}
		padded := func(n uint64) uint64 { return (n + align - 1) &^ (align - 1) }
		const headerSize = 12
		for data := p.data; len(data) >= headerSize; {
			ownerSize, size := uint64(d.u32(data, 0)), uint64(d.u32(data, 4))
			owner, _ := span(data, headerSize, ownerSize)
			start := padded(headerSize + ownerSize)
			if d.u32(data, 8) == kind && text(owner) == wanted+"\x00" {
				visit(span(data, start, size))
			}
			data = data[min(padded(start+size), uint64(len(data))):]
		}
	}
}

// CPULevel is the 3 of x86-64-v3, if the file says that it needs such a level, and otherwise 0 or 1.
func (s *Module) CPULevel() (level int) {
	const properties, levelsNeeded, highest = 5, 0xc0008002, 4
	if s.Arch.Machine != elf.EM_X86_64 {
		return 0
	}
	s.eachNote("GNU", properties, func(body []byte, _ bool) {
		// Each property is a type, a size and a value that is padded to eight bytes.
		for d := s.dynamic; len(body) >= 12; body = body[min(8+(uint64(d.u32(body, 4))+7)&^7, uint64(len(body))):] {
			if d.u32(body, 0) == levelsNeeded {
				level = bits.Len32(d.u32(body, 8) % (1 << highest))
			}
		}
	})
	return level
}

// NeedsRELRVersion reports whether the file asks glibc for its support of DT_RELR.
func (s *Module) NeedsRELRVersion() bool {
	return slices.ContainsFunc(s.VersionNeeds, func(need VersionNeed) bool { return need.Version == "GLIBC_ABI_DT_RELR" })
}

// LateLoading is what matters only to a library that is loaded after the program has started.
type LateLoading struct {
	NoOpen, ExecStack bool
	// StaticTLS is the size of thread-local storage that must lie in the block set aside at start.
	StaticTLS uint64
}

// LateLoading is empty for a prediction.
func (s *Module) LateLoading() (late LateLoading) {
	d := s.dynamic
	if d == nil {
		return late
	}
	late.NoOpen = elf.DynFlag1(d.tags[elf.DT_FLAGS_1])&elf.DF_1_NOOPEN != 0
	for _, p := range d.segments {
		switch {
		case p.kind == elf.PT_GNU_STACK:
			late.ExecStack = p.flags&elf.PF_X != 0
		case p.kind == elf.PT_TLS && elf.DynFlag(d.tags[elf.DT_FLAGS])&elf.DF_STATIC_TLS != 0:
			late.StaticTLS = p.memorySize
		}
	}
	return late
}
