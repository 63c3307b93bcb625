package objfile

import (
	"debug/elf"
)

// Kind says whether a symbol is a reference or a definition.
type Kind uint8

// The kinds of symbol.
const (
	Undefined Kind = iota
	Defined
	Common
)

// Symbol is a global symbol of an object, a library or a program.
type Symbol struct {
	Name    string
	Version string // empty if it has none
	Hash    uint32 // Hash(Name)
	// Section is the defining section of an object's symbol, or 0. For an import it is the symbol's number.
	Section    uint32
	Kind       Kind
	Type       Type
	Visibility Visibility
	Weak       bool
	// Unique is GNU_UNIQUE, or a member of an LTO object's COMDAT group: copies do not clash.
	Unique bool
	// NonDefault marks a definition written name@V, which only a reference to that version can use.
	NonDefault bool
	Absolute   bool
	// Zeroed marks a library's variable that has no initial value in the file.
	Zeroed bool
	// Unused marks an import of a predicted output that no relocation will use.
	Unused bool
	// Doubtful marks a symbol of a predicted output that link-time optimisation may remove.
	Doubtful bool
	// Untyped marks a symbol of a predicted output whose Type is not known, as when it comes from bytecode.
	Untyped bool
	// Alias marks a weak external of COFF that LLVM's archiver lists in an index. GNU's lists none.
	Alias bool
}

// Type is the ELF symbol type.
type Type uint8

// IsCode reports whether the symbol is a function.
func (t Type) IsCode() bool {
	return elf.SymType(t) == elf.STT_FUNC || elf.SymType(t) == elf.STT_GNU_IFUNC
}

// IsThreadLocal reports whether each thread has its own copy of the variable.
func (t Type) IsThreadLocal() bool { return elf.SymType(t) == elf.STT_TLS }

// Visibility is ordered so that the most restrictive is the greatest.
type Visibility uint8

// The visibilities. STV_INTERNAL reads as Hidden.
const (
	Default Visibility = iota
	Protected
	Hidden
)

var elfVisibility = [4]Visibility{elf.STV_DEFAULT: Default, elf.STV_INTERNAL: Hidden, elf.STV_HIDDEN: Hidden, elf.STV_PROTECTED: Protected}

// Hash is the hash of .gnu.hash. Every table here is keyed by it, so a name is hashed once.
func Hash(name string) uint32 {
	h := uint32(5381)
	// Four steps at once, since each would otherwise wait for the last. C++ names are long.
	for ; len(name) >= 4; name = name[4:] {
		h = h*(33*33*33*33) + (uint32(name[0])*(33*33*33) + uint32(name[1])*(33*33) + uint32(name[2])*33 + uint32(name[3]))
	}
	for i := range len(name) {
		h = h*33 + uint32(name[i])
	}
	return h
}

const (
	stbGNUUnique = elf.STB_LOOS
	largeCommon  = elf.SHN_LOPROC + 2
)

// symbolTable is a .symtab or .dynsym with its strings.
type symbolTable struct {
	*image
	entries, names []byte
}

func (t *symbolTable) count() int {
	if t.wide { // a constant divisor is far quicker
		return len(t.entries) / 24
	}
	return len(t.entries) / 16
}

func (t *symbolTable) entry(i int) []byte {
	size := t.pick(16, 24)
	return t.entries[i*size : (i+1)*size]
}

func (t *symbolTable) name(i int) (string, bool) { return cString(t.names, t.u32(t.entry(i), 0)) }

// isNamed is quicker than name, which must first find the end.
func (t *symbolTable) isNamed(i int, name string) bool {
	stored, ok := span(t.names, uint64(t.u32(t.entry(i), 0)), uint64(len(name)+1))
	return ok && stored[len(name)] == 0 && text(stored[:len(name)]) == name
}

func (t *symbolTable) section(i int) elf.SectionIndex {
	return elf.SectionIndex(t.u16(t.entry(i), t.pick(14, 6)))
}

func (t *symbolTable) binding(i int) elf.SymBind { return elf.ST_BIND(t.entry(i)[t.pick(12, 4)]) }

// symbol reads all but the name and the version.
func (t *symbolTable) symbol(i int) Symbol {
	entry, section := t.entry(i), t.section(i)
	info, other := entry[t.pick(12, 4)], entry[t.pick(13, 5)]
	s := Symbol{
		Kind: Defined, Type: Type(elf.ST_TYPE(info)), Visibility: elfVisibility[other&3],
		Weak: elf.ST_BIND(info) == elf.STB_WEAK, Unique: elf.ST_BIND(info) == stbGNUUnique,
	}
	switch {
	case section == elf.SHN_UNDEF:
		s.Kind = Undefined
	case section == elf.SHN_COMMON || section == largeCommon && t.Machine == elf.EM_X86_64:
		s.Kind = Common
	case section == elf.SHN_ABS:
		s.Absolute = true
	case section < elf.SHN_LORESERVE:
		s.Section = uint32(section)
	}
	return s
}
