package system_test

import (
	"testing"

	"linkgraph/linkcheck/internal/coff/system"
)

func TestWhatACleanWindowsHas(t *testing.T) {
	for dll, want := range map[string]bool{
		"KERNEL32.dll": true, "kernel32": true, "WINSPOOL.DRV": true, "winspool.dll": false, "msvcrt.dll": true,
		"API-MS-WIN-CRT-heap-l1-1-0.dll": true, "api-client.dll": false, "ucrtbase.dll": true, "ucrtbased.dll": false,
		"VCRUNTIME140.dll": false, "zlib1.dll": false, "OpenCL.dll": false, "": false,
	} {
		if got := system.Provides(dll); got != want {
			t.Errorf("Provides(%q) = %v", dll, got)
		}
	}
	if !system.AlwaysOwn("User32.dll") || system.AlwaysOwn("version.dll") {
		t.Error("user32.dll is a KnownDLL, and version.dll is not")
	}
}

func TestRuntimes(t *testing.T) {
	for want, dlls := range map[system.Runtime][]string{
		system.NoRuntime:    {"msvcrt.dll", "msvcp60.dll", "mfc42u.dll", "libpng16-16.dll", "d3dcompiler_47.dll", "msvcp140-0a1b.dll"},
		system.VisualC:      {"VCRUNTIME140.dll", "vcruntime140_1.dll", "MSVCP140_ATOMIC_WAIT.dll", "msvcr90.dll", "mfc140u.dll", "VCOMP140.DLL"},
		system.VisualCDebug: {"VCRUNTIME140D.dll", "vcruntime140_1d.dll", "msvcp140d_atomic_wait.dll", "ucrtbased.dll", "mfc140ud.dll"},
		system.MinGW:        {"libgcc_s_seh-1.dll", "libstdc++-6.dll", "libwinpthread-1.dll", "libgfortran-5.dll", "libc++.dll"},
		system.Cygwin:       {"cygwin1.dll", "msys-2.0.dll"},
		system.DirectX:      {"d3dx9_43.dll", "XINPUT1_3.dll"},
		system.Driver:       {"nvcuda.dll", "vulkan-1.dll"},
	} {
		for _, dll := range dlls {
			if got := system.RuntimeOf(dll); got != want {
				t.Errorf("%s is part of %s, want %s", dll, got, want)
			}
		}
	}
}
