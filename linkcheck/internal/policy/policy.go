// Package policy describes the machines that a release promises to run on, by the names that wheels give them.
package policy

import (
	"debug/elf"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"linkgraph/linkcheck/internal/objfile"
)

// Libc is a C library.
type Libc string

// A plain linux tag promises neither.
const (
	Glibc Libc = "glibc"
	Musl  Libc = "musl"
)

// Policy is the least that a machine has.
type Policy struct {
	Name string
	Libc Libc
	// Minor is the 28 of glibc 2.28, or the 2 of musl 1.2.
	Minor int
	// CPU is such as x86_64, or empty for any. Level is the 3 of x86_64_v3.
	CPU   string
	Level int
	// Strict is set if no library but those that it Allows may come from the machine.
	Strict bool
}

var cpus = map[string]objfile.Arch{
	"x86_64":      {Class: elf.ELFCLASS64, Data: elf.ELFDATA2LSB, Machine: elf.EM_X86_64},
	"i686":        {Class: elf.ELFCLASS32, Data: elf.ELFDATA2LSB, Machine: elf.EM_386},
	"aarch64":     {Class: elf.ELFCLASS64, Data: elf.ELFDATA2LSB, Machine: elf.EM_AARCH64},
	"armv7l":      {Class: elf.ELFCLASS32, Data: elf.ELFDATA2LSB, Machine: elf.EM_ARM},
	"ppc64le":     {Class: elf.ELFCLASS64, Data: elf.ELFDATA2LSB, Machine: elf.EM_PPC64},
	"ppc64":       {Class: elf.ELFCLASS64, Data: elf.ELFDATA2MSB, Machine: elf.EM_PPC64},
	"s390x":       {Class: elf.ELFCLASS64, Data: elf.ELFDATA2MSB, Machine: elf.EM_S390},
	"riscv64":     {Class: elf.ELFCLASS64, Data: elf.ELFDATA2LSB, Machine: elf.EM_RISCV},
	"loongarch64": {Class: elf.ELFCLASS64, Data: elf.ELFDATA2LSB, Machine: elf.EM_LOONGARCH},
}

// CPUOf returns "" for a CPU that has no tag.
func CPUOf(arch objfile.Arch) string {
	for name, known := range cpus {
		if known == arch {
			return name
		}
	}
	return ""
}

var aliases = strings.NewReplacer("manylinux2014", "manylinux_2_17", "manylinux2010", "manylinux_2_12", "manylinux1", "manylinux_2_5")

// Parse takes such as manylinux_2_28, manylinux2014_aarch64, musllinux_1_2, glibc-2.31 or linux_x86_64_v3.
func Parse(name string) (*Policy, bool) {
	const form = `^(?:(manylinux_2_|musllinux_1_|glibc[-_ ]?2[._])(\d{1,3})|linux)(?:[-_]([a-z]\w*?)(?:_v([234]))?)?$`
	m := regexp.MustCompile(form).FindStringSubmatch(aliases.Replace(strings.ToLower(name)))
	if m == nil || m[1]+m[3] == "" {
		return nil, false
	}
	p := &Policy{Name: name, CPU: m[3], Strict: strings.Contains(m[1], "linux")}
	p.Minor, _ = strconv.Atoi(m[2])
	p.Level, _ = strconv.Atoi(m[4])
	if strings.HasPrefix(m[1], "musl") {
		p.Libc = Musl
	} else if m[1] != "" {
		p.Libc = Glibc
	}
	_, known := cpus[p.CPU]
	return p, known || p.CPU == ""
}

// Runs reports whether its CPU is that of a file.
func (p *Policy) Runs(arch objfile.Arch) bool { return p.CPU == "" || cpus[p.CPU] == arch }

// Allows reports whether every such machine has a library.
func (p *Policy) Allows(soname string) bool {
	switch {
	case p.Libc == Musl:
		return soname == "libc.so" || soname == "libz.so.1" || strings.HasPrefix(soname, "libc.musl-") || strings.HasPrefix(soname, "ld-musl-")
	case strings.HasPrefix(soname, "ld-linux"), strings.HasPrefix(soname, "ld64.so."):
		return true
	}
	since, listed := manylinuxLibraries[soname]
	return listed && p.Minor >= since
}

// Ceiling returns the newest version of a family that every such machine has, such as GLIBCXX_3.4.19, and
// whether that covers the one given. A family that it says nothing of has no ceiling.
func (p *Policy) Ceiling(version string) (ceiling string, covers bool) {
	family, number, _ := strings.Cut(version, "_")
	if p.Libc != Glibc {
		return "", true
	}
	newest := p.release().newest(family, p.CPU)
	if family == "GLIBC" {
		newest = fmt.Sprint("2.", p.Minor)
		if p.CPU == "aarch64" && p.Minor == 17 {
			newest = "2.18" // CentOS 7 has its symbols there
		}
	}
	if newest == "" {
		return "", true
	}
	if since, named := namedVersions[version]; named {
		return family + "_" + newest, p.Minor >= since
	}
	return family + "_" + newest, len(numbers(number)) > 0 && slices.Compare(numbers(number), numbers(newest)) <= 0
}

// Lacks covers a symbol that some machine lacks although it has the symbol's version.
func (p *Policy) Lacks(symbol *objfile.Symbol) bool {
	const firstWithUncompress2 = 34
	return p.Strict && symbol.Name == "uncompress2" && (p.Libc == Musl || p.Minor < firstWithUncompress2)
}

// CompareVersions orders the versions of one family. One with no number comes last.
func CompareVersions(a, b string) int {
	key := func(version string) []int {
		if since, named := namedVersions[version]; named && strings.HasPrefix(version, "GLIBC_") {
			return []int{2, since}
		} else if named {
			return nil
		}
		_, number, _ := strings.Cut(version, "_")
		if parts := numbers(number); parts != nil {
			return parts
		}
		return []int{1 << 30}
	}
	return slices.Compare(key(a), key(b))
}

// numbers returns nil for a name, and drops trailing zeros.
func numbers(version string) (parts []int) {
	for part := range strings.SplitSeq(version, ".") {
		n, err := strconv.Atoi(part)
		if err != nil {
			return nil
		}
		parts = append(parts, n)
	}
	for len(parts) > 1 && parts[len(parts)-1] == 0 {
		parts = parts[:len(parts)-1]
	}
	return parts
}
