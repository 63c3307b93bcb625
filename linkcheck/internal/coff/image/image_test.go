package image_test

import (
	"debug/pe"
	"reflect"
	"slices"
	"strings"
	"testing"

	"linkgraph/linkcheck/internal/coff/image"
	"linkgraph/linkcheck/internal/toolchaintest"
)

const manifest = "\ufeff" + `<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="urn:schemas-microsoft-com:asm.v1" manifestVersion="1.0"><assemblyIdentity name="self"/>
<dependency><dependentAssembly><assemblyIdentity name="Acme.Parts"/></dependentAssembly></dependency></assembly>`

// sample links a DLL that has every kind of import and export.
func sample(t testing.TB, triple, machine string) []byte {
	dir := toolchaintest.NewDir(t)
	dir.Write("dep.def", "LIBRARY Dep.DLL\nEXPORTS\nnamed\nnumbered @7 NONAME\n")
	dir.Write("late.def", "LIBRARY late.dll\nEXPORTS\nlate\n")
	dir.Write("lib.def", "LIBRARY inner.dll\nEXPORTS\nrun @3\nvalue @4 DATA\nhidden @6 NONAME\nmoved = other.target\n")
	dir.Write("lib.c", `int named(void), numbered(void), late(void), value = 1;
int run(void) { return named() + numbered() + late(); }
int hidden(void) { return 0; }
void *__stdcall __delayLoadHelper2(void *table, void *slot) { return 0; }`)
	dir.Write("lib.manifest", manifest)
	dir.Write("lib.rc", `2 24 "lib.manifest"`)
	dir.Run("llvm-rc", "/no-preprocess", "lib.rc")
	dir.Run("clang", "--target="+triple, "-c", "lib.c", "-o", "lib.obj")
	for _, name := range []string{"dep", "late"} {
		dir.Run("lld-link", "/machine:"+machine, "/def:"+name+".def", "/out:"+name+".lib")
	}
	dir.Run("lld-link", "/dll", "/noentry", "/safeseh:no", "/def:lib.def", "/delayload:late.dll", "/out:inner.dll", "lib.obj", "lib.res", "dep.lib", "late.lib")
	return dir.Read("inner.dll")
}

func TestRead(t *testing.T) {
	for _, cpu := range []struct {
		triple, machine string
		number          uint16
	}{
		{"x86_64-windows-msvc", "x64", pe.IMAGE_FILE_MACHINE_AMD64},
		{"i686-windows-msvc", "x86", pe.IMAGE_FILE_MACHINE_I386},
		{"aarch64-windows-msvc", "arm64", pe.IMAGE_FILE_MACHINE_ARM64},
	} {
		t.Run(cpu.machine, func(t *testing.T) {
			got, err := image.Read("lib.dll", sample(t, cpu.triple, cpu.machine))
			if err != nil {
				t.Fatal(err)
			}
			// Versions of lld differ in the ordinal of a forwarder, and in its underscore on x86.
			moved := slices.IndexFunc(got.Exports, func(e image.Export) bool { return e.Name == "moved" })
			if dll, symbol := got.Exports[max(moved, 0)].Target(); strings.TrimPrefix(dll, "_") != "other" || symbol.Name != "target" {
				t.Fatalf("moved leads to %s in %q", symbol, dll)
			}
			got.Exports = slices.Delete(got.Exports, moved, moved+1)
			want := &image.Image{
				Path: "lib.dll", Machine: cpu.number, DLL: true, Name: "inner.dll", Subsystem: pe.IMAGE_SUBSYSTEM_WINDOWS_GUI,
				Imports: []image.Import{
					{DLL: "Dep.DLL", Symbols: []image.Symbol{{Name: "named"}, {Ordinal: 7}}},
					{DLL: "late.dll", Delayed: true, Symbols: []image.Symbol{{Name: "late"}}},
				},
				Exports:    []image.Export{{Name: "run", Ordinal: 3}, {Name: "value", Ordinal: 4, Data: true}, {Ordinal: 6}},
				Assemblies: []string{"Acme.Parts"},
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got  %+v\nwant %+v", got, want)
			}
		})
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	data := sample(t, "x86_64-windows-msvc", "x64")
	for size := range len(data) {
		if _, err := image.Read("cut.dll", data[:size]); err == nil || !strings.HasPrefix(err.Error(), "cut.dll: ") {
			t.Fatalf("the first %d of %d bytes gave %v", size, len(data), err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample(f, "x86_64-windows-msvc", "x64"))
	f.Add(sample(f, "i686-windows-msvc", "x86"))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := image.Read("fuzz.dll", data)
		if err != nil {
			return
		}
		if !image.Is(data) {
			t.Error("Read takes what Is refuses")
		}
		for _, export := range m.Exports {
			export.Target()
		}
	})
}
