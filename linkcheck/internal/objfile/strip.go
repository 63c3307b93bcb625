package objfile

import (
	"debug/elf"
	"strings"
)

// Strip blanks, in place, the parts of an object that no replay reads: code, data and debug information. Bytecode stays.
// The layout stays, so the object reads as before and compresses to little more than its symbols.
func Strip(data []byte) error {
	object, err := ParseObject("the compiler's output", data)
	if err != nil {
		return err
	}
	for i := range object.Sections {
		s := &object.Sections[i]
		if s.Type == elf.SHT_PROGBITS && s.Name != ".eh_frame" && s.Name != fatBitcodeSection && !strings.HasPrefix(s.Name, gccSections) {
			clear(s.data)
		}
	}
	return nil
}
