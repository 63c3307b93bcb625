package loader

import (
	"debug/elf"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/objfile"
)

// SplitLibraryPath takes a value of LD_LIBRARY_PATH.
func SplitLibraryPath(value string) []string {
	return filepath.SplitList(strings.ReplaceAll(value, ";", ":"))
}

// SplitPreload takes a value of LD_PRELOAD.
func SplitPreload(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return r == ':' || r == ' ' })
}

// OwnLibraryPath returns this process's LD_LIBRARY_PATH, for a program that is started from the same folder.
func OwnLibraryPath() []string {
	dirs := SplitLibraryPath(os.Getenv("LD_LIBRARY_PATH"))
	for i, dir := range dirs {
		dirs[i] = fromHere(dir)
	}
	return dirs
}

// OwnPreload is OwnLibraryPath for LD_PRELOAD.
func OwnPreload() []string {
	names := SplitPreload(os.Getenv("LD_PRELOAD"))
	for i, name := range names {
		if strings.Contains(name, "/") {
			names[i] = fromHere(name)
		}
	}
	return names
}

func fromHere(path string) string {
	here, err := os.Getwd()
	if err != nil || filepath.IsAbs(path) || strings.HasPrefix(path, "$") {
		return path
	}
	return strings.TrimSuffix(here+"/"+path, "/")
}

var ownCPUs = map[string][]elf.Machine{
	"amd64": {elf.EM_X86_64, elf.EM_386}, "386": {elf.EM_386}, "arm64": {elf.EM_AARCH64}, "arm": {elf.EM_ARM},
	"ppc64le": {elf.EM_PPC64}, "riscv64": {elf.EM_RISCV}, "s390x": {elf.EM_S390}, "loong64": {elf.EM_LOONGARCH},
}[runtime.GOARCH]

// RunsHere reports whether this machine's CPU is known to run such code.
func RunsHere(arch objfile.Arch) bool { return !arch.Windows && slices.Contains(ownCPUs, arch.Machine) }
