package objfile

import (
	"bytes"
	"debug/elf"
	"debug/pe"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

// A COFF object is a header, the section headers, and one table of symbols followed by its strings. A symbol may be
// followed by auxiliary records of the same size. A "big" object has wider section numbers, and is otherwise the same.
//
// It is read into the types that ELF has. A weak external, which names a stand-in for when nothing else defines it,
// is Weak: Defined if the stand-in is code or data, and Undefined if it is null. debug/pe reads no big object.

var windowsArchs = map[uint16]Arch{
	pe.IMAGE_FILE_MACHINE_AMD64: windowsArch(elf.ELFCLASS64, elf.EM_X86_64),
	pe.IMAGE_FILE_MACHINE_I386:  windowsArch(elf.ELFCLASS32, elf.EM_386),
	pe.IMAGE_FILE_MACHINE_ARM64: windowsArch(elf.ELFCLASS64, elf.EM_AARCH64),
	pe.IMAGE_FILE_MACHINE_ARMNT: windowsArch(elf.ELFCLASS32, elf.EM_ARM),
}

func windowsArch(class elf.Class, machine elf.Machine) Arch {
	return Arch{Class: class, Data: elf.ELFDATA2LSB, Machine: machine, Windows: true}
}

const (
	// anonymousMagic starts a big object, which has bigObjectID too, and an import's short form.
	anonymousMagic = "\x00\x00\xff\xff"
	bigObjectID    = "\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8"
	coffHeaderSize = 20

	classExternal, classStatic, classWeakExternal = 2, 3, 105
)

// coffArch returns the zero Arch unless data starts as an object or an import does.
func coffArch(data []byte) Arch {
	switch {
	case len(data) < coffHeaderSize:
		return Arch{}
	case bytes.HasPrefix(data, []byte(anonymousMagic)):
		return windowsArchs[binary.LittleEndian.Uint16(data[6:])]
	case binary.LittleEndian.Uint16(data[16:]) != 0: // only an image has an optional header
		return Arch{}
	}
	return windowsArchs[binary.LittleEndian.Uint16(data)]
}

// coffTable is an object's symbol table.
type coffTable struct {
	*image
	big              bool
	records, strings []byte
	// globals holds, by record, one more than the position in Object.Symbols.
	globals []int32
}

func readCOFF(path string, data []byte) (*Object, error) {
	t := &coffTable{image: &image{data: data, path: path, Arch: coffArch(data)}}
	sectionsAt, sections, symbolsAt, symbols := uint64(coffHeaderSize), uint32(t.u16(data, 2)), t.u32(data, 8), t.u32(data, 12)
	if bytes.HasPrefix(data, []byte(anonymousMagic)) {
		if t.u16(data, 4) == 0 {
			return readShortImport(t.image)
		}
		if t.big = bytes.HasPrefix(data[12:], []byte(bigObjectID)); !t.big {
			return nil, t.damaged("it is no COFF object; it may be the bytecode of Visual C++ (/GL), which only its own linker reads")
		}
		sectionsAt, sections, symbolsAt, symbols = 56, t.u32(data, 44), t.u32(data, 48), t.u32(data, 52)
	}
	var ok bool
	if t.records, ok = span(data, uint64(symbolsAt), uint64(symbols)*uint64(t.size())); !ok {
		return nil, t.damaged("its symbol table lies outside the file; it may be truncated")
	}
	if rest := data[int(symbolsAt)+len(t.records):]; symbolsAt != 0 {
		if t.strings, ok = span(rest, 0, uint64(t.u32(rest, 0))); !ok {
			return nil, t.damaged("its string table lies outside the file; it may be truncated")
		}
	}
	o := &Object{Path: path, Arch: t.Arch, table: symbolTable{image: t.image}, coff: t}
	if err := t.readSections(o, sectionsAt, sections); err != nil {
		return nil, err
	}
	if err := t.readSymbols(o); err != nil {
		return nil, err
	}
	t.readGroups(o)
	for i := range o.Sections {
		switch s := &o.Sections[i]; {
		case s.Name == directiveSection:
			o.readDirectives(text(s.data))
		case s.Name == dllNameSection && s.relocations == nil:
			o.DLL, _ = cString(s.data, 0)
		}
	}
	return o, o.readGCCSymbols()
}

func (t *coffTable) size() int {
	if t.big {
		return 20
	}
	return 18
}

func (t *coffTable) count() int { return len(t.records) / t.size() }

// coffRecord is a symbol, less its name.
type coffRecord struct {
	value uint32
	// section is 0 for a reference, and negative for a constant or a note for debuggers.
	section    int32
	isFunction bool
	class      byte
	auxiliary  []byte
}

func (t *coffTable) record(i int) coffRecord {
	size := t.size()
	entry := t.records[i*size:]
	r := coffRecord{value: t.u32(entry, 8), section: int32(t.u32(entry, 12)), isFunction: entry[size-4]&0x30 == 0x20, class: entry[size-2]}
	if !t.big {
		if r.section &= 0xffff; r.section >= 0xff00 {
			r.section -= 1 << 16
		}
	}
	r.auxiliary = entry[size:min(len(entry), size*(1+int(entry[size-1])))]
	return r
}

func (t *coffTable) each(yield func(int, coffRecord) bool) {
	for i := 0; i < t.count(); i++ {
		r := t.record(i)
		if !yield(i, r) {
			return
		}
		i += len(r.auxiliary) / t.size()
	}
}

func (t *coffTable) name(i int) (string, bool) {
	field := t.records[i*t.size():][:8]
	if t.u32(field, 0) == 0 && t.u32(field, 4) != 0 {
		return cString(t.strings, t.u32(field, 4))
	}
	name, _, _ := bytes.Cut(field, []byte{0})
	return text(name), true
}

func (t *coffTable) sectionName(field []byte) string {
	field, _, _ = bytes.Cut(field, []byte{0})
	var offset uint64
	if digits, ok := bytes.CutPrefix(field, []byte("//")); ok {
		for _, digit := range digits {
			offset = offset<<6 | uint64(strings.IndexByte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", digit))&63
		}
	} else if digits, ok := bytes.CutPrefix(field, []byte("/")); ok {
		offset, _ = strconv.ParseUint(text(digits), 10, 32)
	} else {
		return text(field)
	}
	name, _ := cString(t.strings, uint32(offset))
	return name
}

const coffRelocationSize = 10

// readSections keeps COFF's flags in each section's info.
func (t *coffTable) readSections(o *Object, at uint64, count uint32) error {
	const headerSize, notLinked, manyRelocations = 40, 0xa00, 0x01000000
	headers, ok := span(t.data, at, uint64(count)*headerSize)
	if !ok {
		return t.damaged("its section headers lie outside the file; it may be truncated")
	}
	o.Sections = make([]Section, count+1)
	for i := range int(count) {
		header, s := headers[i*headerSize:], &o.Sections[i+1]
		s.Name, s.Type, s.Size, s.info = t.sectionName(header[:8]), elf.SHT_NOBITS, uint64(t.u32(header, 16)), t.u32(header, 36)
		if s.info&notLinked == 0 && s.Name != directiveSection && !strings.HasPrefix(s.Name, ".debug") {
			s.Flags = elf.SHF_ALLOC
		}
		if s.info&pe.IMAGE_SCN_MEM_EXECUTE != 0 {
			s.Flags |= elf.SHF_EXECINSTR
		}
		if offset := t.u32(header, 20); offset != 0 && s.info&pe.IMAGE_SCN_CNT_UNINITIALIZED_DATA == 0 {
			s.Type = elf.SHT_PROGBITS
			s.data, ok = span(t.data, uint64(offset), s.Size)
		}
		offset, relocations := uint64(t.u32(header, 24)), uint64(t.u16(header, 32))
		// A count that does not fit the header stands in place of the first entry, and includes that.
		if s.info&manyRelocations != 0 && relocations == 0xffff {
			offset, relocations = offset+coffRelocationSize, uint64(t.u32(t.data, int(offset))-1)
		}
		if relocations > 0 && ok {
			s.relocations = &Section{}
			s.relocations.data, ok = span(t.data, offset, relocations*coffRelocationSize)
		}
		if !ok {
			return t.damaged(fmt.Sprintf("section %d lies outside the file; it may be truncated", i+1))
		}
	}
	return nil
}

func (t *coffTable) readSymbols(o *Object) error {
	const absolute, searchAlias = -1, 3
	t.globals = make([]int32, t.count())
	for i, r := range t.each {
		if r.class != classExternal && r.class != classWeakExternal {
			continue
		}
		name, ok := t.name(i)
		s := Symbol{Kind: Defined, Weak: r.class == classWeakExternal, Absolute: r.section == absolute}
		if standIn := int(t.u32(r.auxiliary, 0)); s.Weak && standIn < t.count() {
			r.section, r.value = max(t.record(standIn).section, 0), 0
			s.Alias = t.u32(r.auxiliary, 4) == searchAlias
		}
		switch {
		case !ok || int(r.section) >= len(o.Sections):
			return t.damaged(fmt.Sprintf("symbol %d has no valid name or section", i))
		case r.section > 0:
			s.Section, s.Type = uint32(r.section), Type(elf.STT_OBJECT)
		case r.section == 0 && r.value > 0:
			s.Kind, s.Type = Common, Type(elf.STT_OBJECT)
		case r.section == 0:
			s.Kind = Undefined
		}
		if r.isFunction {
			s.Type = Type(elf.STT_FUNC)
		}
		s.setNameFor(t.Arch, name)
		o.Symbols = append(o.Symbols, s)
		t.globals[i] = int32(len(o.Symbols))
	}
	return nil
}

// readGroups makes a group of each COMDAT section, named after its first global symbol or else itself.
func (t *coffTable) readGroups(o *Object) {
	signatures := map[uint32]*Symbol{}
	for i := range o.Symbols {
		if s := &o.Symbols[i]; !s.Weak && signatures[s.Section] == nil {
			signatures[s.Section] = s
		}
	}
	var associates [][2]uint32
	seen := make([]bool, len(o.Sections))
	for _, r := range t.each {
		if r.class != classStatic || r.section <= 0 || int(r.section) >= len(seen) || len(r.auxiliary) == 0 || r.isFunction || seen[r.section] {
			continue
		}
		number, s := uint32(r.section), &o.Sections[r.section]
		switch seen[number] = true; {
		case s.info&pe.IMAGE_SCN_LNK_COMDAT == 0, r.auxiliary[14] == pe.IMAGE_COMDAT_SELECT_NODUPLICATES:
		case r.auxiliary[14] == pe.IMAGE_COMDAT_SELECT_ASSOCIATIVE:
			parent := uint32(t.u16(r.auxiliary, 12))
			if t.big {
				parent |= uint32(t.u16(r.auxiliary, 16)) << 16
			}
			associates = append(associates, [2]uint32{number, parent})
		default:
			group := Group{s.Name, Hash(s.Name)}
			if signature := signatures[number]; signature != nil {
				group = Group{signature.Name, signature.Hash}
			}
			o.Groups = append(o.Groups, group)
			s.Group = int32(len(o.Groups))
		}
	}
	for _, pair := range associates {
		if int(pair[1]) < len(o.Sections) {
			o.Sections[pair[0]].Group = o.Sections[pair[1]].Group
		}
	}
}

func (t *coffTable) relocations(table []byte, sections int, yield func(Relocation) bool) {
	for ; len(table) >= coffRelocationSize; table = table[coffRelocationSize:] {
		symbol := int(t.u32(table, 4))
		if symbol >= t.count() {
			continue
		}
		r := Relocation{Offset: uint64(t.u32(table, 0)), Type: uint32(t.u16(table, 8)), Global: int(t.globals[symbol]) - 1, symbol: symbol}
		if section := t.record(symbol).section; r.Global < 0 && section > 0 && int(section) < sections {
			r.Section = uint32(section)
		}
		if !yield(r) {
			return
		}
	}
}

// locals yields the static functions and variables.
func (t *coffTable) locals(yield func(string) bool) {
	for i, r := range t.each {
		if name, _ := t.name(i); r.class == classStatic && r.section > 0 && !yield(t.Arch.SourceName(name)) {
			return
		}
	}
}
