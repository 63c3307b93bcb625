package loader

import (
	"debug/elf"

	"linkgraph/linkcheck/internal/objfile"
)

// port holds the conventions of one architecture.
type port struct {
	// interpreter is glibc's, and musl is the ARCH of /lib/ld-musl-ARCH.so.1.
	interpreter, musl string
	multiarch         string
	// platforms lists what $PLATFORM can be, the most common first.
	platforms []string
	// hwcaps and legacy list the CPU subdirectories, best first. Legacy ones nest in this order.
	hwcaps, legacy []string
}

func little(class elf.Class, machine elf.Machine) objfile.Arch {
	return objfile.Arch{Class: class, Data: elf.ELFDATA2LSB, Machine: machine}
}

var ports = map[objfile.Arch]port{
	little(elf.ELFCLASS64, elf.EM_X86_64): {
		interpreter: "/lib64/ld-linux-x86-64.so.2", musl: "x86_64", multiarch: "x86_64-linux-gnu",
		platforms: []string{"x86_64", "haswell"},
		hwcaps:    []string{"x86-64-v4", "x86-64-v3", "x86-64-v2"}, legacy: []string{"tls", "haswell", "avx512_1", "x86_64"},
	},
	little(elf.ELFCLASS32, elf.EM_X86_64): {
		interpreter: "/libx32/ld-linux-x32.so.2", musl: "x32", multiarch: "x86_64-linux-gnux32", platforms: []string{"i686", "x86_64"},
	},
	little(elf.ELFCLASS32, elf.EM_386): {
		interpreter: "/lib/ld-linux.so.2", musl: "i386", multiarch: "i386-linux-gnu",
		platforms: []string{"i686"}, legacy: []string{"tls", "i686", "sse2", "cmov"},
	},
	little(elf.ELFCLASS64, elf.EM_AARCH64): {
		interpreter: "/lib/ld-linux-aarch64.so.1", musl: "aarch64", multiarch: "aarch64-linux-gnu",
		platforms: []string{"aarch64"}, legacy: []string{"tls", "aarch64", "atomics"},
	},
	little(elf.ELFCLASS32, elf.EM_ARM): {
		interpreter: "/lib/ld-linux-armhf.so.3", musl: "armhf", multiarch: "arm-linux-gnueabihf",
		platforms: []string{"v7l", "v8l", "v6l"}, legacy: []string{"tls", "v7l", "neon", "vfp"},
	},
	little(elf.ELFCLASS64, elf.EM_PPC64): {
		interpreter: "/lib64/ld64.so.2", musl: "powerpc64le", multiarch: "powerpc64le-linux-gnu",
		platforms: []string{"power10", "power9", "power8"},
		hwcaps:    []string{"power10", "power9"}, legacy: []string{"tls", "power9", "power8", "altivec", "dfp"},
	},
	little(elf.ELFCLASS64, elf.EM_RISCV): {
		interpreter: "/lib/ld-linux-riscv64-lp64d.so.1", musl: "riscv64", multiarch: "riscv64-linux-gnu",
	},
	little(elf.ELFCLASS64, elf.EM_LOONGARCH): {
		interpreter: "/lib64/ld-linux-loongarch-lp64d.so.1", musl: "loongarch64", multiarch: "loongarch64-linux-gnu",
	},
	{Class: elf.ELFCLASS64, Data: elf.ELFDATA2MSB, Machine: elf.EM_S390}: {
		interpreter: "/lib/ld64.so.1", musl: "s390x", multiarch: "s390x-linux-gnu",
		platforms: []string{"z16", "z15", "z14", "z13"}, hwcaps: []string{"z16", "z15", "z14", "z13"},
	},
}
