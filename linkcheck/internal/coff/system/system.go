// Package system knows by name the DLLs that come with Windows, and those that only seem to.
//
// A clean Windows is a desktop edition of Windows 10 or 11 on which nothing has been installed.
package system

import (
	_ "embed"
	"path"
	"strings"
	"sync"
)

//go:embed dlls.txt
var dllList string

// isKnown has each DLL of Windows, and says whether it is one of the KnownDLLs.
var isKnown = sync.OnceValue(func() map[string]bool {
	table := map[string]bool{}
	for line := range strings.Lines(dllList) {
		line, _, _ = strings.Cut(line, "#")
		for word := range strings.FieldsSeq(line) {
			name, known := strings.CutPrefix(word, "*")
			table[FileName(name)] = known
		}
	}
	return table
})

// FileName is the file that the loader looks for, in lower case: a name with no extension gets .dll.
func FileName(dll string) string {
	dll = strings.ToLower(dll)
	if path.Ext(dll) == "" {
		return dll + ".dll"
	}
	return strings.TrimSuffix(dll, ".")
}

// Provides reports whether a clean Windows has a DLL or an API set, named in any letter case.
func Provides(dll string) bool {
	_, listed := isKnown()[FileName(dll)]
	return listed || IsAPISet(dll)
}

// IsAPISet reports whether a name stands for a set of functions, which the loader maps to a DLL of
// the system before it looks for any file.
func IsAPISet(dll string) bool {
	dll = strings.ToLower(dll)
	return strings.HasPrefix(dll, "api-ms-") || strings.HasPrefix(dll, "ext-ms-")
}

// AlwaysOwn reports whether Windows takes its own copy of a DLL, even if another lies beside the program.
func AlwaysOwn(dll string) bool { return isKnown()[FileName(dll)] || IsAPISet(dll) }

// SharedAssembly returns a test for the DLLs of a side-by-side assembly that Windows has, and nil for any other.
// The C and C++ libraries of Visual C++ 2005 and 2008 are there, but only for a file whose manifest asks for them.
func SharedAssembly(name string) func(dll string) bool {
	switch name = strings.ToLower(name); {
	case name == "microsoft.vc80.crt", name == "microsoft.vc90.crt":
		version := name[len("microsoft.vc"):][:2] + ".dll"
		return func(dll string) bool {
			return dll == "msvcr"+version || dll == "msvcp"+version || dll == "msvcm"+version
		}
	case strings.HasPrefix(name, "microsoft.windows."):
		return func(dll string) bool { return dll == "comctl32.dll" }
	}
	return nil
}
