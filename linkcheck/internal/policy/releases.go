package policy

import (
	"fmt"
	"slices"
)

// release is what the distributions with one glibc have in common. The figures are those of auditwheel 6.6's policies.
type release struct {
	minor                              int
	glibcxx, cxxabi, gcc, atomic, zlib string
	distributions                      []string
}

// releases is for x86-64. "0" is a library with no versions yet.
var releases = []release{
	{5, "3.4.8", "1.3.1", "4.2", "0", "0", []string{"CentOS 5"}},
	{12, "3.4.13", "1.3.3", "4.3", "0", "1.2.2.4", []string{"CentOS 6"}},
	{17, "3.4.19", "1.3.7", "4.8", "0", "1.2.5.2", []string{"CentOS 7", "Debian 8", "Ubuntu 14.04"}},
	{24, "3.4.22", "1.3.10", "4.8", "1.2", "1.2.5.2", []string{"Debian 9", "Ubuntu 18.04", "RHEL 8"}},
	{26, "3.4.22", "1.3.10", "4.8", "1.2", "1.2.5.2", []string{"Amazon Linux 2", "Debian 10", "Ubuntu 18.04", "RHEL 8"}},
	{27, "3.4.24", "1.3.11", "7", "1.2", "1.2.9", []string{"Ubuntu 18.04", "Debian 10", "RHEL 8"}},
	{28, "3.4.24", "1.3.11", "7", "1.2", "1.2.9", []string{"RHEL 8", "Debian 10", "Ubuntu 20.04"}},
	{31, "3.4.28", "1.3.12", "7", "1.2", "1.2.9", []string{"Ubuntu 20.04", "Debian 11", "RHEL 9"}},
	{34, "3.4.29", "1.3.13", "7", "1.2", "1.2.9", []string{"RHEL 9", "Amazon Linux 2023", "Ubuntu 22.04", "Debian 12"}},
	{35, "3.4.30", "1.3.13", "12", "1.2", "1.2.9", []string{"Ubuntu 22.04", "Debian 12", "RHEL 10"}},
	{36, "3.4.30", "1.3.13", "12", "1.2", "1.2.9", []string{"Debian 12", "Ubuntu 24.04", "RHEL 10"}},
	{37, "3.4.30", "1.3.13", "12", "1.2", "1.2.12", []string{"Fedora 38", "Ubuntu 24.04", "Debian 13", "RHEL 10"}},
	{38, "3.4.30", "1.3.13", "12", "1.2", "1.2.12", []string{"Fedora 39", "Ubuntu 24.04", "Debian 13", "RHEL 10"}},
	{39, "3.4.33", "1.3.15", "14", "1.2", "1.2.12", []string{"Ubuntu 24.04", "RHEL 10", "Debian 13"}},
	{40, "3.4.33", "1.3.15", "14", "1.2", "1.2.12", []string{"Fedora 41", "Debian 13"}},
	{41, "3.4.33", "1.3.15", "14", "1.2", "1.2.12", []string{"Debian 13", "Fedora 42"}},
}

// onARM holds the ceilings that differ on AArch64, by family and glibc.
var onARM = map[string]map[int]string{
	"GCC":       {17: "4.7", 24: "4.7", 26: "7", 34: "11", 35: "11", 36: "11", 37: "11", 38: "11"},
	"GLIBCXX":   {26: "3.4.24"},
	"CXXABI":    {26: "1.3.11"},
	"LIBATOMIC": {17: "1.0"},
}

// namedVersions gives the first glibc whose machines have a version that is no number.
var namedVersions = map[string]int{"CXXABI_TM_1": 17, "CXXABI_FLOAT128": 24, "GLIBC_ABI_DT_RELR": 36, "GLIBC_ABI_GNU2_TLS": 43, "GLIBC_ABI_DT_X86_64_PLT": 43}

// manylinuxLibraries gives the first glibc whose policy lets a library come from the machine.
var manylinuxLibraries = map[string]int{
	"libc.so.6": 0, "libm.so.6": 0, "libdl.so.2": 0, "librt.so.1": 0, "libpthread.so.0": 0, "libutil.so.1": 0, "libresolv.so.2": 0,
	"libnsl.so.1": 0, "libanl.so.1": 0, "libmvec.so.1": 24, "libgcc_s.so.1": 0, "libstdc++.so.6": 0, "libatomic.so.1": 0,
	"libz.so.1": 0, "libexpat.so.1": 12, "libglib-2.0.so.0": 0, "libgobject-2.0.so.0": 0, "libgthread-2.0.so.0": 0,
	"libGL.so.1": 0, "libX11.so.6": 0, "libXext.so.6": 0, "libXrender.so.1": 0, "libICE.so.6": 0, "libSM.so.6": 0,
}

// release returns the newest that is no newer than the policy.
func (p *Policy) release() release {
	after := slices.IndexFunc(releases, func(r release) bool { return r.minor > p.Minor })
	if after < 0 {
		after = len(releases)
	}
	return releases[max(after-1, 0)]
}

func (r release) newest(family, cpu string) string {
	if version, differs := onARM[family][r.minor]; differs && cpu == "aarch64" {
		return version
	}
	switch family {
	case "GLIBCXX":
		return r.glibcxx
	case "CXXABI":
		return r.cxxabi
	case "GCC":
		return r.gcc
	case "LIBATOMIC":
		return r.atomic
	case "ZLIB":
		return r.zlib
	}
	return ""
}

// Distributions names some of the oldest that meet the policy.
func (p *Policy) Distributions() []string {
	if p.Libc == Musl {
		return []string{"Alpine 3.13"}
	}
	if r := p.release(); r.minor == p.Minor {
		return r.distributions
	}
	return nil
}

// Ladder lists the strict policies for a CPU and a C library, oldest first.
func Ladder(cpu string, libc Libc) (ladder []*Policy) {
	if libc == Musl {
		// Nothing in a file tells musl 1.1 from 1.2.
		return []*Policy{{Name: "musllinux_1_2_" + cpu, Libc: Musl, Minor: 2, CPU: cpu, Strict: true}}
	}
	first, known := map[string]int{"x86_64": 5, "i686": 5, "riscv64": 31, "loongarch64": 36}[cpu]
	if !known {
		first = 17
	}
	add := func(minor int) {
		ladder = append(ladder, &Policy{Name: fmt.Sprintf("manylinux_2_%d_%s", minor, cpu), Libc: Glibc, Minor: minor, CPU: cpu, Strict: true})
	}
	for _, r := range releases {
		if r.minor >= first {
			add(r.minor)
		}
	}
	const yearsAhead = 5
	for i := range 2 * yearsAhead {
		add(releases[len(releases)-1].minor + 1 + i)
	}
	return ladder
}

// Names lists the usual policies, for completion.
func Names() []string {
	names := []string{"musllinux_1_2"}
	for _, r := range releases[2:] {
		names = append(names, fmt.Sprint("manylinux_2_", r.minor), fmt.Sprint("glibc-2.", r.minor))
	}
	return names
}
