package audit

import (
	"debug/elf"
	"runtime"

	"linkgraph/linkcheck/internal/objfile"
)

var machines = map[string]elf.Machine{
	"amd64": elf.EM_X86_64, "386": elf.EM_386, "arm64": elf.EM_AARCH64, "arm": elf.EM_ARM, "ppc64le": elf.EM_PPC64,
	"riscv64": elf.EM_RISCV, "s390x": elf.EM_S390, "loong64": elf.EM_LOONGARCH,
}

// runs reports whether the CPU of the system being read can run code of an architecture.
func (inv *inventory) runs(arch objfile.Arch) bool {
	if inv.cpu == elf.EM_NONE {
		inv.cpu = inv.findCPU()
	}
	return arch.Machine == inv.cpu || compatible(arch.Machine, inv.cpu) && arch.Machine != elf.EM_ARM
}

// compatible is true of 32-bit code on the 64-bit CPU that may run it.
func compatible(code, cpu elf.Machine) bool {
	return code == elf.EM_386 && cpu == elf.EM_X86_64 || code == elf.EM_ARM && cpu == elf.EM_AARCH64
}

// findCPU takes a root to be for the CPU of most of its programs.
func (inv *inventory) findCPU() elf.Machine {
	cpu := machines[runtime.GOARCH]
	if !inv.closed {
		return cpu
	}
	counts := map[elf.Machine]int{}
	for _, b := range inv.binaries {
		if machine := b.module.Arch.Machine; b.module.Program {
			counts[machine]++
			if counts[machine] > counts[cpu] {
				cpu = machine
			}
		}
	}
	return cpu
}
