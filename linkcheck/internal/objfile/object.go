package objfile

import (
	"debug/elf"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
)

// IR says what kind of compiler bytecode an object holds for link-time optimisation.
type IR uint8

// The kinds of bytecode.
const (
	NoIR    IR = iota
	GCCSlim    // bytecode only
	GCCFat     // bytecode beside machine code
	Bitcode    // LLVM
	LLVMFat    // bitcode beside machine code
)

// HasMachineCode is false for an object that holds only bytecode.
func (ir IR) HasMachineCode() bool { return ir != GCCSlim && ir != Bitcode }

// IsLLVM reports whether the bytecode is LLVM's.
func (ir IR) IsLLVM() bool { return ir == Bitcode || ir == LLVMFat }

// Object is a relocatable object file.
type Object struct {
	Path string // "archive(member)" for a member of an archive on disk
	Arch Arch
	IR   IR
	// Symbols lists the global symbols. For GCCSlim and Bitcode they come from the bytecode's own table.
	Symbols  []Symbol
	Sections []Section
	Groups   []Group
	// Compact is set if it has CREL relocations, and NamesLibraries if it asks for libraries, as with #pragma comment(lib).
	Compact, NamesLibraries bool
	// Unread names a section that may refer to symbols in a form that is not known here.
	Unread string
	// StaticSize is the size of its code and data that must lie near the code.
	StaticSize uint64
	// Exports are what dllexport asks for, and Unexported what hidden visibility keeps from automatic export.
	Exports    []Export
	Unexported []string
	// DLL is set in the members of an import library that name it.
	DLL string

	coff        *coffTable // nil for ELF
	bitcode     []byte
	table       symbolTable
	firstGlobal int
	extended    []byte // SHT_SYMTAB_SHNDX

	localsOnce sync.Once
	locals     map[string]bool
	byNameOnce sync.Once
	byName     map[string]*Symbol
	scanOnce   sync.Once
	scanned    func()
	fixed      []FixedAddress
	uses       []Use
}

// NewProgram predicts the object of a program that uses these names. It defines main unless that is one of them.
func NewProgram(path string, names []string) *Object {
	const text = 1
	o := &Object{Path: path, Sections: []Section{{}, text: {Name: ".text", Type: elf.SHT_PROGBITS, Flags: elf.SHF_ALLOC | elf.SHF_EXECINSTR}}}
	for i, name := range names {
		o.Symbols, o.uses = append(o.Symbols, Symbol{Name: name, Hash: Hash(name)}), append(o.uses, Use{Section: text, Global: uint32(i)})
	}
	if !slices.Contains(names, "main") {
		o.Symbols = append(o.Symbols, Symbol{Name: "main", Hash: Hash("main"), Kind: Defined, Section: text, Type: Type(elf.STT_FUNC)})
	}
	o.scanOnce.Do(func() { o.scanned = func() {} })
	return o
}

// Group is a COMDAT group, of which a link keeps one for each signature.
type Group struct {
	Signature string
	Hash      uint32
}

func readObject(m *image) (*Object, error) {
	sections, err := m.sections()
	if err != nil {
		return nil, err
	}
	if len(sections) == 0 {
		return nil, m.damaged("it is an object file with no sections")
	}
	o := &Object{Path: m.path, Arch: m.Arch, Sections: sections, table: symbolTable{image: m}}
	for i := range sections {
		switch s := &sections[i]; {
		case s.Type == elf.SHT_SYMTAB && int(s.Link) < len(sections):
			o.table.entries, o.table.names, o.firstGlobal = s.data, sections[s.Link].data, int(s.info)
		case s.Type == elf.SHT_SYMTAB_SHNDX:
			o.extended = s.data
		case (s.Type == elf.SHT_RELA || s.Type == elf.SHT_REL || s.Type == shtCREL) && int(s.info) < len(sections):
			sections[s.info].relocations, o.Compact = s, o.Compact || s.Type == shtCREL
			if s.Flags&elf.SHF_COMPRESSED != 0 && sections[s.info].Flags&elf.SHF_ALLOC != 0 {
				o.Unread = s.Name
			}
		case s.Name == fatBitcodeSection:
			o.IR, o.bitcode = LLVMFat, s.data
		case s.Type == shtDependentLibraries:
			o.NamesLibraries = true
		case mayHideReferences(s, sections):
			o.Unread = s.Name
		}
	}
	if err := o.readSymbols(); err != nil {
		return nil, err
	}
	o.readGroups()
	o.measure()
	return o, o.readGCCSymbols()
}

// Types of section that debug/elf does not name.
const (
	shtCREL               elf.SectionType = 0x40000014
	shtAddressSignificant elf.SectionType = 0x6fff4c03
	shtDependentLibraries elf.SectionType = 0x6fff4c04
	shtOldCallGraph       elf.SectionType = 0x6fff4c02
	shtCallGraph          elf.SectionType = 0x6fff4c09
	shtObjectOnly         elf.SectionType = 0x6ffffff8
)

const fatBitcodeSection = ".llvm.lto"

// mayHideReferences takes a section that is not a known table of relocations. To name a symbol, it must be tied to the
// symbol table or hold a whole object.
func mayHideReferences(s *Section, sections []Section) bool {
	switch s.Type {
	case elf.SHT_NULL, elf.SHT_GROUP, shtAddressSignificant, shtOldCallGraph, shtCallGraph:
		return false
	}
	return s.Type == shtObjectOnly || s.Flags&elf.SHF_INFO_LINK != 0 || int(s.Link) < len(sections) && sections[s.Link].Type == elf.SHT_SYMTAB
}

func (o *Object) readSymbols() error {
	if o.firstGlobal > o.table.count() {
		return o.table.damaged("its symbol table is shorter than its header says")
	}
	o.Symbols = make([]Symbol, o.table.count()-o.firstGlobal)
	for i := range o.Symbols {
		number := o.firstGlobal + i
		s := o.table.symbol(number)
		name, ok := o.table.name(number)
		if s.Section = o.sectionOf(number); !ok || int(s.Section) >= len(o.Sections) {
			return o.table.damaged(fmt.Sprintf("symbol %d has no valid name or section", number))
		}
		s.setName(name)
		o.Symbols[i] = s
	}
	return nil
}

// setName splits the name@VERSION and name@@VERSION that .symver writes.
func (s *Symbol) setName(name string) {
	if at := strings.IndexByte(name, '@'); at > 0 {
		var isDefault bool
		s.Version, isDefault = strings.CutPrefix(name[at+1:], "@")
		name, s.NonDefault = name[:at], !isDefault && s.Kind != Undefined
	}
	s.Name, s.Hash = name, Hash(name)
}

func (o *Object) sectionOf(symbol int) uint32 {
	switch section := o.table.section(symbol); {
	case section == elf.SHN_XINDEX:
		return o.table.u32(o.extended, 4*symbol)
	case section < elf.SHN_LORESERVE:
		return uint32(section)
	}
	return 0
}

func (o *Object) readGroups() {
	const comdat = 1
	for i := range o.Sections {
		s := &o.Sections[i]
		if strings.HasPrefix(s.Name, ".gnu.linkonce.") && s.Group == 0 {
			o.Groups = append(o.Groups, Group{s.Name, Hash(s.Name)})
			s.Group = int32(len(o.Groups))
		}
		if s.Type != elf.SHT_GROUP || o.table.u32(s.data, 0)&comdat == 0 || int(s.info) >= o.table.count() {
			continue
		}
		o.Groups = append(o.Groups, o.groupSignedBy(int(s.info)))
		for at := 4; at < len(s.data); at += 4 {
			if member := int(o.table.u32(s.data, at)); member < len(o.Sections) {
				o.Sections[member].Group = int32(len(o.Groups))
			}
		}
	}
}

func (o *Object) groupSignedBy(number int) Group {
	if global := number - o.firstGlobal; global >= 0 && o.Symbols[global].Version == "" && o.Symbols[global].Name != "" {
		return Group{o.Symbols[global].Name, o.Symbols[global].Hash}
	}
	name := o.symbolName(number)
	return Group{name, Hash(name)}
}

// symbolName names any symbol; a section's own symbol goes by the name of the section.
func (o *Object) symbolName(number int) string {
	name, _ := o.table.name(number)
	if section := int(o.sectionOf(number)); name == "" && section < len(o.Sections) {
		return o.Sections[section].Name
	}
	return name
}

// Definition returns the object's global definition of a name, or nil.
func (o *Object) Definition(name string) *Symbol {
	o.byNameOnce.Do(func() {
		o.byName = map[string]*Symbol{}
		for i := range o.Symbols {
			if s := &o.Symbols[i]; s.Kind != Undefined && (o.byName[s.Name] == nil || !s.NonDefault) {
				o.byName[s.Name] = s
			}
		}
	})
	return o.byName[name]
}

// Refers reports whether the object has an undefined symbol of this name.
func (o *Object) Refers(name string) bool {
	return slices.ContainsFunc(o.Symbols, func(s Symbol) bool { return s.Kind == Undefined && s.Name == name })
}

// DefinesLocally reports whether the object has a static function or variable of this name.
func (o *Object) DefinesLocally(name string) bool {
	o.localsOnce.Do(func() {
		o.locals = map[string]bool{}
		if o.coff != nil {
			for local := range o.coff.locals {
				o.locals[local] = true
			}
		}
		for i := 1; i < o.firstGlobal; i++ {
			if local, _ := o.table.name(i); o.sectionOf(i) != 0 {
				o.locals[local] = true
			}
		}
	})
	return o.locals[name]
}

// Variables yields the named variables that can be written. global is nil for a static one.
func (o *Object) Variables() iter.Seq2[string, *Symbol] {
	return func(yield func(name string, global *Symbol) bool) {
		for i := 1; o.IR.HasMachineCode() && i < o.table.count(); i++ {
			kind, at := elf.SymType(o.table.symbol(i).Type), int(o.sectionOf(i))
			if kind != elf.STT_OBJECT && kind != elf.STT_TLS || at >= len(o.Sections) ||
				o.Sections[at].Flags&elf.SHF_WRITE == 0 || strings.HasPrefix(o.Sections[at].Name, ".data.rel.ro") {
				continue
			}
			var global *Symbol
			if i >= o.firstGlobal {
				global = &o.Symbols[i-o.firstGlobal]
			}
			if !yield(o.symbolName(i), global) {
				return
			}
		}
	}
}
