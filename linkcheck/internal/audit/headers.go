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

// lateLoading is what matters only to a library that is loaded after the program has started.
type lateLoading struct {
	noOpen, execStack bool
	// staticTLS is the size of thread-local storage that must lie in the block set aside at start.
	staticTLS uint64
}

func readLateLoading(hostPath string) (late lateLoading) {
	file, err := elf.Open(hostPath)
	if err != nil {
		return late
	}
	defer func() { _ = file.Close() }()
	has := func(tag elf.DynTag, bit uint64) bool {
		values, _ := file.DynValue(tag)
		return len(values) > 0 && values[0]&bit != 0
	}
	late.noOpen = has(elf.DT_FLAGS_1, uint64(elf.DF_1_NOOPEN))
	for _, segment := range file.Progs {
		switch {
		case segment.Type == elf.PT_GNU_STACK:
			late.execStack = segment.Flags&elf.PF_X != 0
		case segment.Type == elf.PT_TLS && has(elf.DT_FLAGS, uint64(elf.DF_STATIC_TLS)):
			late.staticTLS = segment.Memsz
		}
	}
	return late
}
