package objfile

import (
	"debug/elf"
	"slices"
	"strings"
)

// Strip blanks, in place, the parts of an object that no replay reads: code, data and debug information. Bytecode stays.
// The layout stays, so the object reads as before and compresses to little more than its symbols.
func Strip(data []byte) error {
	object, err := ParseObject("the compiler's output", data)
	if err != nil {
		return err
	}
	read := []string{".eh_frame", fatBitcodeSection, directiveSection, dllNameSection}
	for i := range object.Sections {
		s := &object.Sections[i]
		if s.Type == elf.SHT_PROGBITS && !slices.Contains(read, s.Name) && !strings.HasPrefix(s.Name, gccSections) {
			clear(s.data)
		}
	}
	return nil
}
