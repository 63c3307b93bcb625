package objfile

import (
	"debug/elf"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// A loader sees a file through its program headers alone: PT_LOAD maps file ranges to addresses, and
// PT_DYNAMIC lists tags that give the addresses of the symbol, string, hash and version tables.
// Section headers are not needed, and may be stripped.

// relrSize is DT_RELRSZ.
const relrSize elf.DynTag = 35

type segment struct {
	kind                   elf.ProgType
	flags                  elf.ProgFlag
	offset, address, align uint64
	memorySize             uint64
	data                   []byte
}

type dynamicFile struct {
	symbolTable
	segments     []segment
	tags         map[elf.DynTag]uint64
	gnu          gnuHash
	sysv         []byte
	versions     []byte   // one entry per symbol
	versionNames []string // by number
	relocated    func() map[int]bool

	aliasesOnce sync.Once
	aliases     map[string]Symbol
}

func readModule(m *image) (*Module, error) {
	d := &dynamicFile{symbolTable: symbolTable{image: m}, tags: map[elf.DynTag]uint64{}}
	d.relocated = sync.OnceValue(d.relocatedSymbols)
	s := &Module{Path: m.path, Arch: m.Arch, Program: m.fileType() == elf.ET_EXEC, Static: true, dynamic: d}
	if err := d.readSegments(); err != nil {
		return nil, err
	}
	for _, p := range d.segments {
		const smallestPage = 4096
		switch {
		case p.kind == elf.PT_INTERP:
			s.Interpreter, _ = cString(p.data, 0)
		case p.kind == elf.PT_LOAD && (p.offset-p.address)%smallestPage != 0:
			s.Unloadable = "a segment's file offset and address are not page-aligned with each other"
		case p.kind == elf.PT_DYNAMIC && len(p.data) > 0:
			s.Static = false
			if err := d.readDynamic(s, p.data); err != nil {
				return nil, err
			}
		}
	}
	// Libraries such as libc.so.6 can be run too; their SONAME tells them apart.
	s.Program = s.Program || s.Interpreter != "" && s.SONAME == ""
	return s, nil
}

func (d *dynamicFile) readSegments() error {
	size, count := d.pick(32, 56), int(d.u16(d.data, d.pick(44, 56)))
	table, ok := span(d.data, d.word(d.data, d.pick(28, 32)), uint64(size*count))
	if !ok || count == 0 || int(d.u16(d.data, d.pick(42, 54))) != size {
		return d.damaged("its program headers are missing or lie outside the file")
	}
	d.segments = make([]segment, 0, count)
	for i := range count {
		header := table[i*size:]
		p := segment{
			kind: elf.ProgType(d.u32(header, 0)), flags: elf.ProgFlag(d.u32(header, d.pick(24, 4))),
			offset: d.word(header, d.pick(4, 8)), address: d.word(header, d.pick(8, 16)), align: d.word(header, d.pick(28, 48)),
			memorySize: d.word(header, d.pick(20, 40)),
		}
		length := d.word(header, d.pick(16, 32))
		if p.data, ok = span(d.data, p.offset, length); !ok && length > 0 && (p.kind == elf.PT_LOAD || p.kind == elf.PT_DYNAMIC) {
			return d.damaged(fmt.Sprintf("segment %d lies outside the file; it may be truncated", i))
		}
		d.segments = append(d.segments, p)
	}
	return nil
}

// at returns the bytes from the address in a tag to the end of its segment.
func (d *dynamicFile) at(tag elf.DynTag) []byte {
	if address, ok := d.tags[tag]; ok {
		return d.atAddress(address)
	}
	return nil
}

func (d *dynamicFile) atAddress(address uint64) []byte {
	for _, p := range d.segments {
		if p.kind == elf.PT_LOAD && address >= p.address && address-p.address < uint64(len(p.data)) {
			return p.data[address-p.address:]
		}
	}
	return nil
}

func (d *dynamicFile) readDynamic(s *Module, entries []byte) error {
	width := d.pick(4, 8)
	var needed []uint64
	for ; len(entries) >= 2*width && d.word(entries, 0) != 0; entries = entries[2*width:] {
		tag, value := elf.DynTag(d.word(entries, 0)), d.word(entries, width)
		if d.tags[tag] = value; tag == elf.DT_NEEDED {
			needed = append(needed, value)
		}
	}
	var valid bool
	d.names, valid = span(d.at(elf.DT_STRTAB), 0, d.tags[elf.DT_STRSZ])
	name := func(offset uint64) string {
		value, ok := cString(d.names, uint32(offset))
		valid = valid && ok
		return strings.Clone(value)
	}
	paths := func(tag elf.DynTag) []string {
		if offset, ok := d.tags[tag]; ok {
			return strings.Split(name(offset), ":")
		}
		return nil
	}
	for _, offset := range needed {
		s.Needed = append(s.Needed, name(offset))
	}
	if offset, ok := d.tags[elf.DT_SONAME]; ok {
		s.SONAME = name(offset)
	}
	s.RPath, s.RunPath = paths(elf.DT_RPATH), paths(elf.DT_RUNPATH)
	flags := elf.DynFlag1(d.tags[elf.DT_FLAGS_1])
	s.NoDefaultLibs, s.Program = flags&elf.DF_1_NODEFLIB != 0, s.Program || flags&elf.DF_1_PIE != 0
	s.RELR = d.tags[relrSize] > 0
	if !valid || len(d.names) == 0 {
		return d.damaged("its dynamic section names strings that are not there")
	}
	if err := d.readHashTables(); err != nil {
		return err
	}
	if err := d.readVersions(s); err != nil {
		return err
	}
	return d.readImports(s)
}

var copyRelocation = map[elf.Machine]uint32{
	elf.EM_X86_64: uint32(elf.R_X86_64_COPY), elf.EM_386: uint32(elf.R_386_COPY), elf.EM_AARCH64: uint32(elf.R_AARCH64_COPY),
	elf.EM_ARM: uint32(elf.R_ARM_COPY), elf.EM_PPC: uint32(elf.R_PPC_COPY), elf.EM_PPC64: uint32(elf.R_PPC_COPY),
	elf.EM_RISCV: uint32(elf.R_RISCV_COPY), elf.EM_S390: uint32(elf.R_390_COPY), elf.EM_LOONGARCH: uint32(elf.R_LARCH_COPY),
}

func (d *dynamicFile) readImports(s *Module) error {
	// A variable that a program copies at start looks defined, but needs a library's definition.
	var copied []int
	if kind, ok := copyRelocation[d.Machine]; ok && s.Program {
		d.eachRelocation(false, func(symbol int, relocation uint32) {
			if relocation == kind {
				copied = append(copied, symbol)
			}
		})
	}
	var numbers []int
	for i, count := 1, d.count(); i < count; i++ {
		if d.section(i) == elf.SHN_UNDEF {
			numbers = append(numbers, i)
		}
	}
	numbers = append(numbers, slices.DeleteFunc(copied, func(i int) bool { return i >= d.count() })...)
	slices.Sort(numbers)
	s.imports = make([]Symbol, 0, len(numbers))
	for _, i := range slices.Compact(numbers) {
		if i == 0 || d.binding(i) == elf.STB_LOCAL {
			continue
		}
		imported, ok := d.named(i)
		if !ok {
			return d.damaged(fmt.Sprintf("dynamic symbol %d has no valid name", i))
		}
		imported.Section, imported.NonDefault = uint32(i), false
		s.imports = append(s.imports, imported)
	}
	return nil
}

func (d *dynamicFile) eachRelocation(withCalls bool, visit func(symbol int, kind uint32)) {
	scan := func(address, size, relative elf.DynTag, addends bool) {
		table, _ := span(d.at(address), 0, d.tags[size])
		entry := uint64(d.pick(8, 16))
		if addends {
			entry += entry / 2
		}
		// The leading relative relocations name no symbol, and are most of a large table.
		table = table[min(uint64(len(table)), min(d.tags[relative], 1<<32)*entry):]
		d.relocations(table, addends, func(_ uint64, symbol int, kind uint32) bool {
			visit(symbol, kind)
			return true
		})
	}
	scan(elf.DT_RELA, elf.DT_RELASZ, elf.DT_RELACOUNT, true)
	scan(elf.DT_REL, elf.DT_RELSZ, elf.DT_RELCOUNT, false)
	if withCalls {
		scan(elf.DT_JMPREL, elf.DT_PLTRELSZ, elf.DT_NULL, elf.DynTag(d.tags[elf.DT_PLTREL]) == elf.DT_RELA)
	}
}

func (d *dynamicFile) relocatedSymbols() map[int]bool {
	used := map[int]bool{}
	d.eachRelocation(true, func(symbol int, _ uint32) { used[symbol] = true })
	return used
}
