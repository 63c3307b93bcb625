// Package objfile reads what a linker or loader is given: ELF and COFF objects, shared libraries and programs,
// archives, and the symbol tables of LTO objects.
//
// Files are read in place. Names point into the file's bytes, so they die with the Store that opened it.
package objfile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"strings"
	"unsafe"
)

// Arch is what must match for two files to be linked or loaded together.
type Arch struct {
	Class   elf.Class
	Data    elf.Data
	Machine elf.Machine
	// Windows is set for COFF and PE files, whose CPU is given in ELF's terms.
	Windows bool
}

func (a Arch) String() string {
	name := strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(a.Machine.String(), "EM_")), "_", "-")
	if a.Machine == elf.EM_386 {
		name = "x86"
	}
	if a.Windows {
		name += " Windows"
	}
	if a.Class == elf.ELFCLASS32 {
		return "32-bit " + name
	}
	return "64-bit " + name
}

// Accepts reports whether a file of the other kind fits. The zero Arch stands for unknown, and fits all.
func (a Arch) Accepts(other Arch) bool { return a == other || a == Arch{} || other == Arch{} }

// DamagedError says that a file starts like a known format and then breaks its rules.
type DamagedError struct{ Path, Cause string }

func (e *DamagedError) Error() string { return e.Path + " is damaged: " + e.Cause }

// image is an ELF file's bytes. Reads out of range give zero; tables are checked whole before use.
type image struct {
	data []byte
	path string
	Arch
	wide, big bool
}

// IsELF reports whether data starts with the ELF magic number.
func IsELF(data []byte) bool { return bytes.HasPrefix(data, []byte(elf.ELFMAG)) }

func newImage(path string, data []byte) (*image, error) {
	m := &image{data: data, path: path}
	if len(data) < 52 || data[elf.EI_CLASS] == byte(elf.ELFCLASS64) && len(data) < 64 {
		return nil, m.damaged("it ends inside the ELF header")
	}
	m.Class, m.Data = elf.Class(data[elf.EI_CLASS]), elf.Data(data[elf.EI_DATA])
	m.wide, m.big = m.Class == elf.ELFCLASS64, m.Data == elf.ELFDATA2MSB
	if !m.wide && m.Class != elf.ELFCLASS32 || !m.big && m.Data != elf.ELFDATA2LSB {
		return nil, m.damaged("its ELF class or byte order is invalid")
	}
	m.Machine = elf.Machine(m.u16(data, 18))
	return m, nil
}

func (m *image) damaged(cause string) error { return &DamagedError{Path: m.path, Cause: cause} }

func (m *image) fileType() elf.Type { return elf.Type(m.u16(m.data, 16)) }

// pick chooses between the 32-bit and the 64-bit layout.
func (m *image) pick(narrow, wide int) int {
	if m.wide {
		return wide
	}
	return narrow
}

func (m *image) u16(b []byte, at int) uint16 {
	switch {
	case at < 0 || at > len(b)-2:
		return 0
	case m.big:
		return binary.BigEndian.Uint16(b[at:])
	}
	return binary.LittleEndian.Uint16(b[at:])
}

func (m *image) u32(b []byte, at int) uint32 {
	switch {
	case at < 0 || at > len(b)-4:
		return 0
	case m.big:
		return binary.BigEndian.Uint32(b[at:])
	}
	return binary.LittleEndian.Uint32(b[at:])
}

// word reads an address or size, whose width depends on the class.
func (m *image) word(b []byte, at int) uint64 {
	switch {
	case !m.wide:
		return uint64(m.u32(b, at))
	case at < 0 || at > len(b)-8:
		return 0
	case m.big:
		return binary.BigEndian.Uint64(b[at:])
	}
	return binary.LittleEndian.Uint64(b[at:])
}

func span(data []byte, offset, size uint64) ([]byte, bool) {
	if offset > uint64(len(data)) || size > uint64(len(data))-offset {
		return nil, false
	}
	return data[offset : offset+size], true
}

func text(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// maxName bounds the cost of a string table with no terminators. Real names stay far below it.
const maxName = 1 << 20

// cString returns the NUL-terminated string at an offset of a string table.
func cString(table []byte, offset uint32) (string, bool) {
	if uint64(offset) >= uint64(len(table)) {
		return "", offset == 0
	}
	table = table[offset:]
	end := bytes.IndexByte(table[:min(len(table), maxName)], 0)
	return text(table[:max(end, 0)]), end >= 0
}

// Section is one section header.
type Section struct {
	Name  string
	Type  elf.SectionType
	Flags elf.SectionFlag
	Link  uint32
	Size  uint64
	// Group is one more than the index of the COMDAT group that holds it, or 0.
	Group int32

	info        uint32
	data        []byte
	relocations *Section
}

// IsCode reports whether the section can be executed.
func (s *Section) IsCode() bool { return s.Flags&elf.SHF_EXECINSTR != 0 }

// sectionTable returns the section headers, if there are any, and the index of the one that holds their names.
func (m *image) sectionTable() (table []byte, names uint32, err error) {
	offset, size := m.word(m.data, m.pick(32, 40)), uint64(m.pick(40, 64))
	count, names := uint64(m.u16(m.data, m.pick(48, 60))), uint32(m.u16(m.data, m.pick(50, 62)))
	if offset == 0 {
		return nil, 0, nil
	}
	// Counts that do not fit the file header are kept in the first section header.
	first, ok := span(m.data, offset, size)
	if count == 0 {
		count = m.word(first, m.pick(20, 32))
	}
	if names == uint32(elf.SHN_XINDEX) {
		names = m.u32(first, m.pick(24, 40))
	}
	table, fits := span(m.data, offset, min(count, 1<<32)*size)
	if !ok || !fits || uint64(names) >= count {
		return nil, 0, m.damaged("its section headers lie outside the file; it may be truncated")
	}
	return table, names, nil
}

func (m *image) sections() ([]Section, error) {
	table, names, err := m.sectionTable()
	if table == nil {
		return nil, err
	}
	size := uint64(m.pick(40, 64))
	// A file that was given its full length first, or lost its last blocks in a crash, ends in zeros.
	if names != 0 && m.u32(table[uint64(names)*size:], 4) == uint32(elf.SHT_NULL) {
		return nil, m.damaged("its section headers are blank; it may be half-written")
	}
	sections := make([]Section, uint64(len(table))/size)
	for i := range sections {
		header, s := table[uint64(i)*size:], &sections[i]
		s.Type, s.Flags = elf.SectionType(m.u32(header, 4)), elf.SectionFlag(m.word(header, 8))
		s.Link, s.info = m.u32(header, m.pick(24, 40)), m.u32(header, m.pick(28, 44))
		if s.Size = m.word(header, m.pick(20, 32)); s.Type == elf.SHT_NOBITS || s.Type == elf.SHT_NULL {
			continue
		}
		var ok bool
		if s.data, ok = span(m.data, m.word(header, m.pick(16, 24)), s.Size); !ok {
			return nil, m.damaged(fmt.Sprintf("section %d lies outside the file; it may be truncated", i))
		}
	}
	for i := range sections {
		sections[i].Name, _ = cString(sections[names].data, m.u32(table, i*int(size)))
	}
	return sections, nil
}
