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
func (a *auditor) runs(arch objfile.Arch) bool {
	if a.cpu == elf.EM_NONE {
		a.cpu = a.findCPU()
	}
	return arch.Machine == a.cpu || arch.Machine == elf.EM_386 && a.cpu == elf.EM_X86_64
}

// findCPU takes a root to be for the CPU of most of its programs.
func (a *auditor) findCPU() elf.Machine {
	cpu := machines[runtime.GOARCH]
	if !a.closed {
		return cpu
	}
	counts := map[elf.Machine]int{}
	for _, m := range a.members {
		if machine := m.shared.Arch.Machine; m.shared.Program {
			if counts[machine]++; counts[machine] > counts[cpu] {
				cpu = machine
			}
		}
	}
	return cpu
}
