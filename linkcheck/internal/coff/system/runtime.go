package system

import (
	"regexp"
	"sync"
)

// Runtime says what brings a DLL that a developer's machine has and a clean Windows lacks.
type Runtime int

// The runtimes.
const (
	NoRuntime Runtime = iota
	// VisualC is the Visual C++ Redistributable.
	VisualC
	// VisualCDebug comes only with Visual Studio, and may not be passed on.
	VisualCDebug
	// MinGW is the runtime of GCC or LLVM for MinGW-w64.
	MinGW
	// Cygwin is the POSIX layer of Cygwin or MSYS2.
	Cygwin
	// DirectX is the DirectX End-User Runtime.
	DirectX
	// Driver comes with the driver of a graphics card, and must match it.
	Driver
)

var runtimeNames = sync.OnceValue(func() map[Runtime]*regexp.Regexp {
	const visualC = `(vcruntime|msvcp|msvcr|msvcm|concrt|vccorlib|vcomp|vcamp|mfc|mfcm|atl)\d{2,3}u?`
	const part = `(_\d|_atomic_wait|_codecvt_ids|_threads)?`
	patterns := map[Runtime]string{
		VisualC:      visualC + part,
		VisualCDebug: visualC + `(d` + part + `|_\dd)|ucrtbased|pgort\d+|msvcrtd|libomp140d?\.\w+`,
		MinGW: `libgcc_s_(seh|sjlj|dw2)-1|lib(stdc\+\+|winpthread|gomp|gfortran|quadmath|ssp|atomic|objc|mcfgthread)-\d+` +
			`|libc\+\+|libunwind`,
		Cygwin:  `cygwin1|msys-2\.0`,
		DirectX: `d3dx(9|10|11)_\d+|d3dcompiler_(3\d|4[0-3])|xinput1_[1-3]|xaudio2_[0-7]|x3daudio1_\d|xapofx1_\d`,
		Driver: `nvcuda|nvml|nvapi(64)?|nvcuvid|nvencodeapi(64)?|nvofapi(64)?|nvoptix|opencl|vulkan-1|ze_loader` +
			`|amfrt(32|64)|atiadlx[xy]|amdhip64(_\d+)?`,
	}
	compiled := map[Runtime]*regexp.Regexp{}
	for runtime, pattern := range patterns {
		compiled[runtime] = regexp.MustCompile(`^(` + pattern + `)\.dll$`)
	}
	return compiled
})

// RuntimeOf returns the runtime to which a DLL belongs. It is NoRuntime for a DLL of Windows itself.
func RuntimeOf(dll string) Runtime {
	if Provides(dll) {
		return NoRuntime
	}
	for runtime, names := range runtimeNames() {
		if names.MatchString(FileName(dll)) {
			return runtime
		}
	}
	return NoRuntime
}

// String is a phrase that can follow "is part of".
func (r Runtime) String() string {
	return [...]string{
		NoRuntime: "no runtime", VisualC: "the Visual C++ runtime", VisualCDebug: "Visual Studio's own runtime",
		MinGW: "MinGW's runtime", Cygwin: "the runtime of Cygwin or MSYS2", DirectX: "the DirectX End-User Runtime",
		Driver: "a graphics driver",
	}[r]
}
