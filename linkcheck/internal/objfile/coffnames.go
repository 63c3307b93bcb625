package objfile

import (
	"debug/elf"
	"strings"
)

// ImportPrefix starts the name of the pointer through which code reaches a symbol of a DLL.
const ImportPrefix = "__imp_"

// Underscores reports whether the compiler puts "_" before each name, as it does for 32-bit x86 Windows.
func (a Arch) Underscores() bool { return a.Windows && a.Machine == elf.EM_386 }

// SourceName takes that underscore off, so that names are spelled alike for every CPU. A name that lacks it, as one
// from assembly may, is spelled as C would have to: asm("name"). The @8 of stdcall stays.
func (a Arch) SourceName(symbol string) string {
	if !a.Underscores() || symbol == "" || strings.ContainsRune("@?.", rune(symbol[0])) {
		return symbol
	}
	if name, imported := strings.CutPrefix(symbol, ImportPrefix); imported && !strings.HasPrefix(name, ImportPrefix) {
		return ImportPrefix + a.SourceName(name)
	}
	if name, ok := strings.CutPrefix(symbol, "_"); ok && !strings.HasPrefix(name, ImportPrefix) && !strings.HasPrefix(name, ".") {
		return name
	}
	return `asm("` + symbol + `")`
}

func (s *Symbol) setNameFor(arch Arch, name string) {
	if !arch.Windows {
		s.setName(name)
		return
	}
	s.Name = arch.SourceName(name)
	s.Hash = Hash(s.Name)
}
