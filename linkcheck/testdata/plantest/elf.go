package plantest

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

// The files written here are for x86-64 on any machine. They hold symbols and relocations, and no code.

// symbol is one word of an object's description, which is given at Static.
type symbol struct {
	name       string
	bind       elf.SymBind
	visibility elf.SymVis
	// relocation is set for a reference.
	relocation elf.R_X86_64
}

func parseSymbols(description string) []symbol {
	var locals, globals []symbol
	for _, word := range strings.Fields(description) {
		s := symbol{bind: elf.STB_GLOBAL}
		prefix, name, _ := strings.Cut(word, ":")
		switch s.name = name; prefix {
		case "weak":
			s.bind = elf.STB_WEAK
		case "hidden":
			s.visibility = elf.STV_HIDDEN
		case "static":
			locals = append(locals, symbol{name: name, bind: elf.STB_LOCAL})
			continue
		default:
			s.name = word
		}
		s.relocation = map[byte]elf.R_X86_64{'>': elf.R_X86_64_PLT32, '&': elf.R_X86_64_32}[s.name[0]]
		s.name = strings.TrimLeft(s.name, ">&")
		globals = append(globals, s)
	}
	return append(locals, globals...)
}

func encode[T any](value T) []byte {
	data, err := binary.Append(nil, binary.LittleEndian, value)
	if err != nil {
		panic(err)
	}
	return data
}

type stringTable struct{ data []byte }

func (t *stringTable) add(text string) uint32 {
	t.data = append(t.data, 0)
	t.data = append(t.data, text...)
	return uint32(len(t.data) - len(text))
}

func (t *stringTable) bytes() []byte { return append(slices.Clip(t.data), 0) }

// symbolTable puts every definition in section 1.
func symbolTable(symbols []symbol, names *stringTable) []byte {
	entries := []elf.Sym64{{}}
	for _, s := range symbols {
		entry := elf.Sym64{Name: names.add(s.name), Info: elf.ST_INFO(s.bind, elf.STT_NOTYPE), Other: uint8(s.visibility)}
		if s.relocation == 0 {
			entry.Info, entry.Shndx, entry.Value = elf.ST_INFO(s.bind, elf.STT_FUNC), 1, 1
		}
		entries = append(entries, entry)
	}
	return encode(entries)
}

const headerSize = 64

func header(kind elf.Type) elf.Header64 {
	return elf.Header64{
		Ident: [16]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), 1},
		Type:  uint16(kind), Machine: uint16(elf.EM_X86_64), Version: 1, Ehsize: headerSize, Phentsize: 56, Shentsize: 64,
	}
}

// body is what follows a file's header.
type body []byte

// add returns the offset of data in the file.
func (b *body) add(data []byte) uint64 {
	*b = append(*b, make([]byte, -len(*b)&7)...)
	*b = append(*b, data...)
	return uint64(headerSize + len(*b) - len(data))
}

func objectFile(description string) []byte {
	symbols, firstGlobal := parseSymbols(description), uint32(1)
	var relocations []elf.Rela64
	for i, s := range symbols {
		if s.relocation != 0 {
			relocations = append(relocations, elf.Rela64{Off: uint64(4 * i), Info: elf.R_INFO(uint32(i+1), uint32(s.relocation))})
		}
		if s.bind == elf.STB_LOCAL {
			firstGlobal++
		}
	}
	var file body
	var names stringTable
	sections := []elf.Section64{{}}
	add := func(name uint32, kind elf.SectionType, data []byte, section elf.Section64) {
		section.Name, section.Type, section.Off, section.Size = name, uint32(kind), file.add(data), uint64(len(data))
		sections = append(sections, section)
	}
	const text, symtab, strtab = 1, 3, 4
	add(names.add(".text"), elf.SHT_PROGBITS, make([]byte, 4*len(symbols)+4), elf.Section64{Flags: uint64(elf.SHF_ALLOC | elf.SHF_EXECINSTR)})
	add(names.add(".rela.text"), elf.SHT_RELA, encode(relocations), elf.Section64{Link: symtab, Info: text, Entsize: 24})
	add(names.add(".symtab"), elf.SHT_SYMTAB, symbolTable(symbols, &names), elf.Section64{Link: strtab, Info: firstGlobal, Entsize: 24})
	add(names.add(".strtab"), elf.SHT_STRTAB, names.bytes(), elf.Section64{})
	h := header(elf.ET_REL)
	h.Shoff, h.Shnum, h.Shstrndx = file.add(encode(sections)), uint16(len(sections)), strtab
	return append(encode(h), file...)
}

// sharedFile is one segment, loaded at address 0, so that an address is an offset.
func sharedFile(soname, description string) []byte {
	symbols := parseSymbols(description)
	var file body
	var names stringTable
	// One bucket, whose chain runs from the last symbol to the first.
	hash := []uint32{1, uint32(len(symbols) + 1), uint32(len(symbols)), 0}
	for i := range symbols {
		hash = append(hash, uint32(i))
	}
	tag := func(tag elf.DynTag, value uint64) elf.Dyn64 { return elf.Dyn64{Tag: int64(tag), Val: value} }
	dynamic := encode([]elf.Dyn64{
		tag(elf.DT_SONAME, uint64(names.add(soname))), tag(elf.DT_HASH, file.add(encode(hash))),
		tag(elf.DT_SYMTAB, file.add(symbolTable(symbols, &names))), tag(elf.DT_SYMENT, 24),
		tag(elf.DT_STRTAB, file.add(names.bytes())), tag(elf.DT_STRSZ, uint64(len(names.bytes()))), {},
	})
	at, size := file.add(dynamic), uint64(len(dynamic))
	h := header(elf.ET_DYN)
	h.Phnum, h.Phoff = 2, file.add(encode([]elf.Prog64{
		{Type: uint32(elf.PT_LOAD), Filesz: at + size, Memsz: at + size},
		{Type: uint32(elf.PT_DYNAMIC), Off: at, Vaddr: at, Filesz: size, Memsz: size},
	}))
	return append(encode(h), file...)
}

// archiveFile holds one object, and an index if asked.
func archiveFile(description string, indexed bool) []byte {
	member := func(name string, data []byte) []byte {
		return fmt.Appendf(nil, "%-16s%-12d%-6d%-6d%-8d%-10d`\n%s%s", name, 0, 0, 0, 644, len(data), data, "\n"[:len(data)%2])
	}
	archive := []byte("!<arch>\n")
	if indexed {
		defined := slices.DeleteFunc(parseSymbols(description), func(s symbol) bool { return s.relocation != 0 || s.bind == elf.STB_LOCAL })
		index := func(offset int) []byte {
			table, names := binary.BigEndian.AppendUint32(nil, uint32(len(defined))), ""
			for _, s := range defined {
				table, names = binary.BigEndian.AppendUint32(table, uint32(offset)), names+s.name+"\x00"
			}
			return member("/", append(table, names...))
		}
		archive = append(archive, index(len(archive)+len(index(0)))...)
	}
	return append(archive, member("member.o/", objectFile(description))...)
}
