package audit

import (
	"bytes"
	"debug/elf"
)

// These read what the loader model has no use for. Each takes a path of this machine, and few files need them.

// isDebugFile recognises separate debug information, which keeps a program's headers but not its code.
func isDebugFile(hostPath string) bool {
	file, err := elf.Open(hostPath)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	for _, name := range []string{".dynamic", ".text"} {
		if section := file.Section(name); section != nil {
			return section.Type == elf.SHT_NOBITS
		}
	}
	return false
}

// holdsFormat reports whether a file's constants have a library's name with a format for its version.
func holdsFormat(hostPath, name string) bool {
	file, err := elf.Open(hostPath)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	constants := file.Section(".rodata")
	if constants == nil {
		return false
	}
	data, _ := constants.Data()
	return bytes.Contains(data, []byte(name+".%")) || bytes.Contains(data, []byte(name+"%"))
}
