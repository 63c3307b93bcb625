package objfile

import (
	"bytes"
	"debug/elf"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// ImportsDlopen reports whether the file can open libraries at run time.
func (s *Module) ImportsDlopen() bool {
	return slices.ContainsFunc(s.Imports(), func(imported Symbol) bool { return imported.Name == "dlopen" || imported.Name == "dlmopen" })
}

// LibraryStrings returns, sorted, the library names and paths in the read-only data of a file that
// imports dlopen or dlmopen. A format for the version, as in "libx.so.%d", gives its stem "libx.so".
//
// A linker may store "libx.so" as the tail of "cannot open libx.so". Such a tail counts only if the file
// points at it, which is known for pointers in data and for code on x86-64 and AArch64.
func (s *Module) LibraryStrings() []string {
	if s.dynamic == nil || !s.ImportsDlopen() {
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
	table, _, _ := d.sectionTable()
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
