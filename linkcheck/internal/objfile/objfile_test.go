package objfile_test

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/toolchaintest"
)

// This assembles for every CPU, as it has no instructions.
const (
	providerSource = `.data
		.globl current, former, plain, secret, guarded; .weak feeble, optional; .hidden secret; .protected guarded; .comm merged, 4
		current: former: plain: secret: guarded: feeble: private: .dc.a outside, optional
		.symver current, twice@@V2; .symver former, twice@V1`
	userSource = ".data; .globl user; user: .dc.a twice, plain"
)

var targets = map[string]struct{ assembler, linker []string }{
	"x86-64":     {[]string{"x86_64-linux-gnu-as"}, []string{"x86_64-linux-gnu-ld"}},
	"x86":        {[]string{"x86_64-linux-gnu-as", "--32"}, []string{"x86_64-linux-gnu-ld", "-m", "elf_i386"}},
	"powerpc":    {[]string{"powerpc-linux-gnu-as"}, []string{"powerpc-linux-gnu-ld"}},
	"powerpc-64": {[]string{"powerpc-linux-gnu-as", "-a64"}, []string{"powerpc-linux-gnu-ld", "-m", "elf64ppc"}},
}

func build(t *testing.T, target, hashStyle string) toolchaintest.Dir {
	t.Helper()
	dir, tools := toolchaintest.NewDir(t), targets[target]
	dir.Write("p.s", providerSource+"\n")
	dir.Write("u.s", userSource+"\n")
	dir.Write("p.map", "V1 { global: plain; }; V2 { global: feeble; } V1;")
	link := append(slices.Clone(tools.linker), "-shared", "--hash-style="+hashStyle)
	for _, command := range [][]string{
		slices.Concat(tools.assembler, []string{"p.s", "-o", "p.o"}), slices.Concat(tools.assembler, []string{"u.s", "-o", "u.o"}),
		slices.Concat(link, strings.Fields("p.o -o p.so -soname libp.so.1 --version-script p.map --disable-new-dtags -rpath /one:/two")),
		slices.Concat(link, strings.Fields("u.o p.so -o u.so --enable-new-dtags -rpath $ORIGIN")),
	} {
		dir.Run(command...)
	}
	return dir
}

func parse[T objfile.File](t *testing.T, data []byte) T {
	t.Helper()
	file, err := objfile.Parse("file", data, nil)
	typed, ok := file.(T)
	if err != nil || !ok {
		t.Fatalf("got %T, %v", file, err)
	}
	return typed
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same(t *testing.T, what string, got, want []string) {
	t.Helper()
	if got, want = slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)); !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func describe(symbols []objfile.Symbol) []string {
	var list []string
	for _, s := range symbols {
		list = append(list, fmt.Sprintln(s.Name, s.Version, s.NonDefault, s.Weak, s.Kind == objfile.Undefined))
	}
	return list
}

// reference describes the global symbols as debug/elf reads them.
func reference(symbols []elf.Symbol) []string {
	var list []string
	for _, s := range symbols {
		name, version, old := s.Name, s.Version, s.HasVersion && s.VersionIndex.IsHidden()
		if base, suffix, ok := strings.Cut(name, "@"); ok {
			name, version, old = base, strings.TrimPrefix(suffix, "@"), suffix[0] != '@'
		}
		if elf.ST_BIND(s.Info) != elf.STB_LOCAL && name != version {
			list = append(list, fmt.Sprintln(name, version, old, elf.ST_BIND(s.Info) == elf.STB_WEAK, s.Section == elf.SHN_UNDEF))
		}
	}
	return list
}

func withoutSectionHeaders(data []byte) []byte {
	data = bytes.Clone(data)
	if elf.Class(data[elf.EI_CLASS]) == elf.ELFCLASS64 {
		clear(data[40:48])
		clear(data[60:64])
	} else {
		clear(data[32:36])
		clear(data[48:52])
	}
	return data
}

func TestAgreesWithDebugELF(t *testing.T) {
	for target := range targets {
		for _, style := range []string{"gnu", "sysv"} {
			t.Run(target+"/"+style, func(t *testing.T) {
				dir := build(t, target, style)
				object, truth := parse[*objfile.Object](t, dir.Read("p.o")), must(elf.NewFile(bytes.NewReader(dir.Read("p.o"))))
				same(t, "object symbols", describe(object.Symbols), reference(must(truth.Symbols())))
				if object.Definition("secret").Visibility != objfile.Hidden || object.Definition("guarded").Visibility != objfile.Protected ||
					object.Definition("merged").Kind != objfile.Common || !object.DefinesLocally("private") || len(object.Uses()) != 2 {
					t.Errorf("misread %+v", object.Symbols)
				}
				for _, name := range []string{"p.so", "u.so"} {
					data := dir.Read(name)
					checkShared(t, parse[*objfile.Module](t, data), data)
					checkShared(t, parse[*objfile.Module](t, withoutSectionHeaders(data)), data)
				}
			})
		}
	}
}

func checkShared(t *testing.T, shared *objfile.Module, data []byte) {
	t.Helper()
	truth := must(elf.NewFile(bytes.NewReader(data)))
	if want := (objfile.Arch{Class: truth.Class, Data: truth.Data, Machine: truth.Machine}); shared.Arch != want || shared.Program {
		t.Errorf("got %v, program %v; want a library for %v", shared.Arch, shared.Program, want)
	}
	for tag, got := range map[elf.DynTag][]string{
		elf.DT_NEEDED: shared.Needed, elf.DT_SONAME: {shared.SONAME}, elf.DT_RPATH: shared.RPath, elf.DT_RUNPATH: shared.RunPath,
	} {
		if want := must(truth.DynString(tag)); strings.Join(got, ":") != strings.Join(want, ":") {
			t.Errorf("%v: got %q, want %q", tag, got, want)
		}
	}
	exports := slices.Collect(shared.Exports())
	same(t, "dynamic symbols", describe(slices.Concat(exports, shared.Imports())), reference(must(truth.DynamicSymbols())))
	for _, export := range exports {
		if !slices.Contains(shared.Definitions(nil, export.Name, export.Hash), export) {
			t.Errorf("the hash table does not lead to %+v", export)
		}
	}
	for i, imported := range shared.Imports() {
		if shared.Defines(imported.Name) || !shared.Binds(&shared.Imports()[i]) {
			t.Errorf("%s should be undefined, and used by a relocation", imported.Name)
		}
	}
}

func TestTruncationIsDamage(t *testing.T) {
	dir := build(t, "x86-64", "gnu")
	dir.Run("ar", "rcs", "p.a", "u.o", "p.o")
	for _, name := range []string{"p.o", "p.so", "p.a"} {
		data := dir.Read(name)
		end := len(data) - 1 // an archive may lack its padding
		if name == "p.so" {  // the loader needs nothing after the last segment
			end = 0
			for _, p := range must(elf.NewFile(bytes.NewReader(data))).Progs {
				end = max(end, int(p.Off+p.Filesz))
			}
		}
		for size := len("!<arch>\n") + 1; size < end; size++ {
			_, err := objfile.Parse(name, data[:size:size], nil)
			if _, damaged := errors.AsType[*objfile.DamagedError](err); !damaged {
				t.Fatalf("%s cut to %d bytes: got %v", name, size, err)
			}
		}
	}
}

func TestCorruptionDoesNotPanic(t *testing.T) {
	dir := build(t, "x86-64", "gnu")
	for _, name := range []string{"p.o", "p.so", "u.so"} {
		data := dir.Read(name)
		for at := range data {
			data[at] ^= 0xff
			switch file, _ := objfile.Parse(name, data, nil); file := file.(type) {
			case *objfile.Object:
				file.FixedAddresses()
			case *objfile.Module:
				for export := range file.Exports() {
					file.Defines(export.Name)
				}
				file.DefinesLocally("secret")
			}
			data[at] ^= 0xff
		}
	}
}

func TestArchives(t *testing.T) {
	dir := build(t, "x86-64", "gnu")
	const long = "a-name-too-long-for-the-header.o"
	dir.Run("cp", "p.o", long)
	for flags, noIndex := range map[string]bool{"rcs": false, "rcsT": false, "rcS": true} {
		dir.Run("ar", flags, flags+".a", "u.o", long)
		var store objfile.Store
		archive, _ := must(store.Open(dir.Join(flags + ".a"))).(*objfile.Archive)
		if definer := archive.Definer("plain"); archive.Len() != 2 || archive.NoIndex != noIndex || definer == nil ||
			!strings.Contains(definer.Path, long) || archive.Definer("outside") != nil {
			t.Errorf("ar %s: got %d members, index %+v", flags, archive.Len(), archive.Index())
		}
		store.Close()
	}
}

func TestBytecodeListsWhatMachineCodeDoes(t *testing.T) {
	for command, kind := range map[string]objfile.IR{
		"gcc -flto": objfile.GCCSlim, "gcc -flto -ffat-lto-objects": objfile.GCCFat, "clang -flto": objfile.Bitcode, "clang -flto=thin": objfile.Bitcode,
	} {
		t.Run(command, func(t *testing.T) {
			dir, words := toolchaintest.NewDir(t), strings.Fields(command)
			dir.Write("x.c", "int used(void); __attribute__((weak)) int v = 1; static int own(void) { return used(); } int f(void) { return own(); }")
			dir.Run(words[0], "-c", "x.c", "-o", "plain.o")
			dir.Run(append(words, "-c", "x.c")...)
			object := parse[*objfile.Object](t, dir.Read("x.o"))
			if object.IR != kind {
				t.Errorf("got kind %d, want %d", object.IR, kind)
			}
			got := slices.DeleteFunc(slices.Clone(object.Symbols), func(s objfile.Symbol) bool { return strings.HasPrefix(s.Name, "x.c.") })
			same(t, "symbols", describe(got), describe(parse[*objfile.Object](t, dir.Read("plain.o")).Symbols))
		})
	}
}

func TestFileThatShrinksWhileMapped(t *testing.T) {
	path := toolchaintest.NewDir(t).Write("big", strings.Repeat("x", 1<<20))
	var store objfile.Store
	defer store.Close()
	text := must(store.Text(path))
	if err := os.Truncate(path, 0); err != nil {
		t.Fatal(err)
	}
	if err := objfile.Guard(func() error { return errors.New(strings.ToUpper(text)) }); !errors.Is(err, objfile.ErrChanged) {
		t.Errorf("got %.40v", err)
	}
}
