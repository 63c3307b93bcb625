package objfile

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// DlopenNote declares one library that a file opens at run time. Such notes belong to the owner "FDO",
// and each holds a JSON array.
type DlopenNote struct {
	// SONAMEs are alternatives, the preferred one first.
	SONAMEs     []string `json:"soname"`
	Feature     string   `json:"feature"`
	Description string   `json:"description"`
	// Priority is required, recommended (the default) or suggested.
	Priority string `json:"priority"`
}

const dlopenNoteType = 0x407c0c0a

// DlopenNotes reads .note.dlopen through the program headers. With an error it still returns the notes
// that are sound.
func (s *Shared) DlopenNotes() (notes []DlopenNote, err error) {
	d := s.dynamic
	if d == nil {
		return nil, nil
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
			body, whole := span(data, start, size)
			if text(owner) == "FDO\x00" && d.u32(data, 8) == dlopenNoteType {
				declared, problem := parseDlopenNote(body)
				if !whole {
					problem = "runs past its segment"
				}
				if notes = append(notes, declared...); problem != "" && err == nil {
					err = d.damaged("its .note.dlopen " + problem)
				}
			}
			data = data[min(padded(start+size), uint64(len(data))):]
		}
	}
	return notes, err
}

func parseDlopenNote(body []byte) (notes []DlopenNote, problem string) {
	var declared []DlopenNote
	if body, _, _ = bytes.Cut(body, []byte{0}); json.Unmarshal(body, &declared) != nil {
		return nil, "is not a JSON array of libraries"
	}
	for _, note := range declared {
		switch note.Priority = cmp.Or(note.Priority, "recommended"); {
		case len(note.SONAMEs) == 0 || slices.Contains(note.SONAMEs, ""):
			problem = "has an entry with no soname"
		case note.Priority != "required" && note.Priority != "recommended" && note.Priority != "suggested":
			problem = "has a priority other than required, recommended and suggested"
		default:
			notes = append(notes, note)
		}
	}
	return notes, problem
}

// LibraryStrings returns, sorted, the library names and paths in the read-only data of a file that
// imports dlopen or dlmopen. A format for the version, as in "libx.so.%d", gives its stem "libx.so".
//
// A linker may store "libx.so" as the tail of "cannot open libx.so". Such a tail counts only if the file
// points at it, which is known for pointers in data and for code on x86-64 and AArch64.
func (s *Shared) LibraryStrings() []string {
	opens := func(imported Symbol) bool { return imported.Name == "dlopen" || imported.Name == "dlmopen" }
	if s.dynamic == nil || !slices.ContainsFunc(s.Imports, opens) {
		return nil
	}
	var names []string
	tails := map[uint64]string{}
	keep := func(name string) bool { return name != "" && name != s.SONAME && !slices.Contains(s.Needed, name) }
	constants, code := s.dynamic.constantsAndCode()
	for _, r := range constants {
		eachLibraryString(r.data, func(at int, found string) {
			if name := libraryName(found); name != "" {
				if keep(name) && name != s.Interpreter {
					names = append(names, strings.Clone(name))
				}
				return
			}
			for i := 1; i < len(found); i++ {
				if found[i] == '/' || strings.HasPrefix(found[i:], "lib") {
					if name := libraryName(found[i:]); keep(name) {
						tails[r.address+uint64(at+i)] = name
					}
				}
			}
		})
	}
	for address, name := range tails {
		if slices.Contains(names, name) {
			delete(tails, address)
		}
	}
	if len(tails) > 0 {
		s.dynamic.eachReference(code, tails, func(name string) { names = append(names, strings.Clone(name)) })
	}
	slices.Sort(names)
	return slices.Compact(names)
}

var libraryPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((?:[\w.+@${}/-]*/)?lib[\w+-][\w.+-]*\.so)(?:(?:\.\d+[a-z]?)*|((?:\.\d+)*(?:\.?%l{0,2}[dius])+(?:\.\d+)*))$`)
})

// libraryName returns "" for anything but a name or a path.
func libraryName(found string) string {
	switch match := libraryPattern().FindStringSubmatch(found); {
	case match == nil:
		return ""
	case match[2] != "":
		return match[1]
	}
	return found
}

// eachLibraryString visits the strings that hold ".so" near their end. An unprintable byte before one is
// left on it, because what follows a newline or a number is not a whole string.
func eachLibraryString(data []byte, visit func(at int, found string)) {
	const longestVersion, longestPath = 32, 1024
	for at := 0; ; {
		next := bytes.Index(data[at:], []byte(".so"))
		if next < 0 {
			return
		}
		suffix := at + next
		at = suffix + len(".so")
		length := bytes.IndexByte(data[at:min(at+longestVersion, len(data))], 0)
		if length < 0 || length > 0 && data[at] != '.' && data[at] != '%' {
			continue
		}
		start := suffix
		for start > 0 && suffix-start < longestPath && isText(data[start-1]) {
			start--
		}
		if start > 0 && data[start-1] != 0 {
			start--
		}
		visit(start, text(data[start:at+length]))
		at += length
	}
}

func isText(b byte) bool { return b >= ' ' && b <= '~' }

type region struct {
	address uint64
	data    []byte
}

// Sections that are read-only data by their flags, but hold device code or tables, and can be huge.
var notConstants = []string{
	".nv_fatbin", "__nv_", ".nvFatBin", ".hip_fatbin", ".llvm.offloading", "__CLANG_OFFLOAD", ".cask_resource",
	".eh_frame", ".gcc_except_table", ".interp", ".sframe", ".gopclntab",
}

func (d *dynamicFile) constantsAndCode() (constants, code []region) {
	sections, _ := d.sections()
	table, _ := span(d.data, d.word(d.data, d.pick(32, 40)), uint64(len(sections)*d.pick(40, 64)))
	for i, section := range sections {
		r := region{d.word(table, i*d.pick(40, 64)+d.pick(12, 16)), section.data}
		switch {
		case section.Type != elf.SHT_PROGBITS || section.Flags&(elf.SHF_ALLOC|elf.SHF_WRITE) != elf.SHF_ALLOC:
		case section.Flags&elf.SHF_EXECINSTR != 0:
			code = append(code, r)
		case !slices.ContainsFunc(notConstants, func(prefix string) bool { return strings.HasPrefix(section.Name, prefix) }):
			constants = append(constants, r)
		}
	}
	if len(constants)+len(code) > 0 {
		return constants, code
	}
	// With no section headers, constants may share a segment with code and with .dynstr.
	for _, p := range d.segments {
		if p.kind != elf.PT_LOAD || p.flags&elf.PF_W != 0 {
			continue
		}
		r := region{p.address, p.data}
		if p.flags&elf.PF_X != 0 {
			code = append(code, r)
		}
		if offset := d.tags[elf.DT_STRTAB] - p.address; offset < uint64(len(p.data)) {
			end := min(offset+uint64(len(d.names)), uint64(len(p.data)))
			constants = append(constants, region{p.address, p.data[:offset]})
			r = region{p.address + end, p.data[end:]}
		}
		constants = append(constants, r)
	}
	return constants, code
}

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
