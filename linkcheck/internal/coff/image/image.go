// Package image reads what Windows' loader needs from a program or a DLL.
//
// A PE image starts with a DOS header, which points to the COFF header. An "optional" header, a list
// of data directories and the section table follow. A directory gives one table's address relative
// to the loaded image (an RVA), and the section table says where in the file each address lies.
// debug/pe supplies the headers' layouts. It reads neither exports, delay loads nor imports by
// ordinal, so the tables are read here.
package image

import (
	"debug/pe"
	"fmt"
	"strconv"
	"strings"
)

// Image is a program or a DLL. It keeps no reference to the bytes that it was read from.
type Image struct {
	Path    string
	Machine uint16
	DLL     bool
	// Name is what the export directory calls the file. Linkers use it; the loader does not.
	Name      string
	Subsystem uint16
	// Managed is set for a .NET assembly with no machine code, which runs on any CPU.
	Managed bool
	// Hybrid is set for ARM64EC and ARM64X code, which shares a process with x86-64 code.
	Hybrid bool
	// Imports are in the order of the file, delay loads last. A DLL may be listed twice.
	Imports []Import
	// Exports are ordered by ordinal. An ordinal with several names is listed once for each.
	Exports []Export
	// Assemblies are the side-by-side assemblies on which the embedded manifest depends.
	Assemblies []string
}

// Import is what an image takes from one DLL.
type Import struct {
	DLL string
	// Delayed is set if the DLL is loaded only at the first call into it.
	Delayed bool
	Symbols []Symbol
}

// Symbol is asked for by name, or by ordinal if Name is empty.
type Symbol struct {
	Name    string
	Ordinal int
}

// String writes an ordinal as forwarders do: #12.
func (s Symbol) String() string {
	if s.Name == "" {
		return "#" + strconv.Itoa(s.Ordinal)
	}
	return s.Name
}

// Export is a function or a variable that an image offers.
type Export struct {
	// Name is empty if it can be had only by ordinal.
	Name    string
	Ordinal int
	// Forward is such as "other.name" or "other.#12" if another DLL has the definition.
	Forward string
	// Data is set if it lies in a section that cannot be executed.
	Data bool
}

// Target says where a forwarder leads. The DLL is named as in the file, as a rule without ".dll".
func (e Export) Target() (dll string, symbol Symbol) {
	dot := strings.LastIndexByte(e.Forward, '.')
	dll, name := e.Forward[:max(dot, 0)], e.Forward[dot+1:]
	if digits, ok := strings.CutPrefix(name, "#"); ok {
		if ordinal, err := strconv.Atoi(digits); err == nil {
			return dll, Symbol{Ordinal: ordinal}
		}
	}
	return dll, Symbol{Name: name}
}

// UserMode reports whether the ordinary loader loads the image, unlike a driver or an EFI program.
func (m *Image) UserMode() bool {
	return m.Subsystem != pe.IMAGE_SUBSYSTEM_NATIVE && m.Subsystem < pe.IMAGE_SUBSYSTEM_EFI_APPLICATION
}

// CPU names a COFF machine number.
func CPU(machine uint16) string {
	switch machine {
	case pe.IMAGE_FILE_MACHINE_I386:
		return "x86"
	case pe.IMAGE_FILE_MACHINE_AMD64:
		return "x86-64"
	case pe.IMAGE_FILE_MACHINE_ARM64:
		return "ARM64"
	case pe.IMAGE_FILE_MACHINE_ARMNT:
		return "32-bit ARM"
	}
	return fmt.Sprintf("CPU %#x", machine)
}

// Read parses a whole file. The path is only for the result and for errors.
func Read(path string, data []byte) (*Image, error) {
	r := &reader{data: data, budget: tableBudget * len(data)}
	m := &Image{Path: path}
	for _, step := range []func(*Image){r.readHeaders, r.readImports, r.readDelayLoads, r.readExports, r.readKind, r.readManifest} {
		if step(m); r.err != nil {
			return nil, fmt.Errorf("%s: %w", path, r.err)
		}
	}
	return m, nil
}
