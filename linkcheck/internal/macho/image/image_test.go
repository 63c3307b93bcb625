package image_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/macho/image"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/toolchaintest"
)

var realFiles = flag.String("files", "", "also hold the reader against LLVM's on each Mach-O file in this folder")

const source = `extern int data[], optional __attribute__((weak_import));
int called(void), late(void), anywhere(void), dependent(void);
__attribute__((weak)) int shared(void) { return 1; }
__attribute__((visibility("hidden"))) int hidden(void) { return 2; }
int *table[] = {data, data, data, &optional, data + ADDEND};
int run(void) { return called() + late() + anywhere() + dependent() + shared() + hidden(); }
int runner(void) { return 0; }`

// sample links a library that has every kind of need and import.
func sample(dir toolchaintest.Dir, name, cpu, addend string, flags ...string) []byte {
	var stubs []string
	// Beyond 15 libraries an ordinal no longer fits in its opcode.
	for i, symbols := range slices.Concat([]string{"dyld_stub_binder, _called", "_optional", "_dependent"}, make([]string, 14), []string{"_data, _late"}) {
		stubs = append(stubs, dir.Write(fmt.Sprintf("%d.tbd", i), fmt.Sprintf("--- !tapi-tbd\ntbd-version: 4\ntargets: [%s-macos]\n"+
			"install-name: '@rpath/lib%d.dylib'\nexports:\n  - targets: [%[1]s-macos]\n    symbols: [%[3]s]\n...\n", cpu, i, symbols)))
	}
	dir.Write("a.c", source)
	dir.Run("clang", "--target="+cpu+"-apple-macos12", "-w", "-DADDEND="+addend, "-c", "a.c")
	dir.Run(slices.Concat([]string{
		"ld64.lld-19", "-arch", cpu, "-platform_version", "macos", "12.3.1", "14.2", "-dylib", "-install_name", "@rpath/é x.dylib", "-undefined", "dynamic_lookup",
		"-rpath", "@loader_path/../a b", "-rpath", "/opt/lib", "-o", name, "a.o", stubs[0], "-weak_library", stubs[1], "-reexport_library", stubs[2],
	}, stubs[3:], flags)...)
	return dir.Read(name)
}

func read(t *testing.T, data []byte) *image.File {
	t.Helper()
	file, err := image.Read("x.dylib", data)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestReadAgreesWithLLVM(t *testing.T) {
	dir := toolchaintest.NewDir(t)
	for _, c := range []struct{ name, cpu, addend, flags string }{
		{"opcodes", "x86_64", "-9", "-no_fixup_chains"},
		{"flat", "arm64", "1", "-no_fixup_chains -flat_namespace"},
		{"chained", "arm64", "1", "-fixup_chains"},
		{"chained-addend", "x86_64", "1000", "-fixup_chains"},
		{"chained-wide-addend", "arm64", "(1L<<33)", "-fixup_chains"},
	} {
		t.Run(c.name, func(t *testing.T) {
			data := sample(dir.For(t), c.name, c.cpu, c.addend, strings.Fields(c.flags)...)
			m := read(t, data).Images[0]
			holdAgainstLLVM(t, dir.Join(c.name), m)
			got := fmt.Sprintln(m.CPU, m.Kind == image.Library, m.Platform, m.MinOS, m.SDK, m.Signed, m.Flat, m.Needs[1], m.Needs[len(m.Needs)-1].Name)
			if want := fmt.Sprintln(c.cpu, "true macOS 12.3.1 14.2", c.cpu == "arm64", c.name == "flat", "{@rpath/lib1.dylib true false} @rpath/lib17.dylib"); got != want {
				t.Errorf("got %swant %s", got, want)
			}
			if !slices.Contains(m.Needs, image.Need{Name: "@rpath/lib2.dylib", Reexported: true}) {
				t.Errorf("no re-export in %v", m.Needs)
			}
			for _, imported := range m.Imports {
				if imported.Weak != (imported.Name == "_optional") {
					t.Errorf("got %+v", imported)
				}
			}
			if lazy := slices.ContainsFunc(m.Imports, func(i image.Import) bool { return i.Name == "_called" && i.Lazy }); lazy == strings.HasPrefix(c.name, "chained") {
				t.Errorf("a call is lazy: %t", lazy)
			}
			// With LC_DYLD_INFO_ONLY made unknown, it is a file from before macOS 10.6.
			if old := bytes.Replace(data, []byte("\x22\x00\x00\x80\x30\x00"), []byte("\x7f\x00\x00\x00\x30\x00"), 1); !bytes.Equal(old, data) {
				holdAgainstLLVM(t, dir.Join(c.name), read(t, old).Images[0])
			}
		})
	}
}

var (
	undefinedLine = regexp.MustCompile(`(?m)\(undefined\) [a-z\[\] ]*external (?:automatically hidden )?(_\S+)(?: \((?:from )?(.*)\))?$`)
	exportLine    = regexp.MustCompile(`(?m)^(?:0x[0-9A-F]+ |\[re-export\]) (\S+)`)
	nameLine      = regexp.MustCompile(`(?m)^ +(?:name|path) (.*) \(offset \d+\)$`)
)

// holdAgainstLLVM takes imports from the symbol table, which the reader does not use.
func holdAgainstLLVM(t *testing.T, file string, m *image.Image) {
	t.Helper()
	dir := toolchaintest.NewDir(t)
	same := func(what string, got []string, pattern *regexp.Regexp, command ...string) {
		t.Helper()
		var want []string
		for _, match := range pattern.FindAllStringSubmatch(dir.Run(append(command, "--arch="+string(m.CPU), file)...), -1) {
			if len(match) > 2 {
				match[2], _, _ = strings.Cut(match[2], ".")
			}
			want = append(want, strings.Join(match[1:], " "))
		}
		if got, want = lists.Sorted(got), lists.Sorted(want); !slices.Equal(got, want) {
			only := func(in, other []string) []string {
				return slices.DeleteFunc(slices.Clone(in), func(name string) bool { return slices.Contains(other, name) })
			}
			t.Errorf("%s: %s: only we have %q, and only LLVM %q", file, what, only(got, want), only(want, got))
		}
	}
	names := append([]string{m.InstallName}, m.RunPaths...)
	for _, need := range m.Needs {
		names = append(names, need.Name)
	}
	if m.Kind == image.Program {
		names = append(names, "/usr/lib/dyld")
	}
	// The symbol table lists a symbol that is re-exported as an import too.
	all := slices.Clone(m.Imports)
	for _, export := range m.Exports {
		if export.From > 0 {
			all = append(all, image.Import{Name: export.Name, From: export.From})
		}
	}
	var imports []string
	for _, imported := range all {
		from := map[image.Ordinal]string{image.Anywhere: "dynamically looked up", image.MainProgram: "executable"}[imported.From]
		if imported.From > 0 {
			from, _, _ = strings.Cut(path.Base(m.Needs[imported.From-1].Name), ".")
		} else if _, own := m.Exports[imported.Name]; own {
			continue
		} else if m.Flat {
			from = ""
		}
		// lld lists dyld_stub_binder even where nothing binds it.
		if strings.HasPrefix(imported.Name, "_") {
			imports = append(imports, imported.Name+" "+from)
		}
	}
	same("names", names, nameLine, "llvm-objdump", "--macho", "--private-headers")
	same("imports", imports, undefinedLine, "llvm-nm", "-m", "--no-dyldinfo")
	// LLVM 14 reads only the trie that comes with bind opcodes.
	if slices.ContainsFunc(m.Imports, func(i image.Import) bool { return i.Lazy }) {
		same("export trie", slices.Collect(maps.Keys(m.Exports)), exportLine, "llvm-objdump", "--macho", "--exports-trie")
	} else {
		same("exports", slices.Collect(maps.Keys(m.Exports)), regexp.MustCompile(`(?m)^(\S+)$`), "llvm-nm", "-gj", "--defined-only")
	}
}

func TestRealFiles(t *testing.T) {
	if *realFiles == "" {
		t.Skip("it needs -files")
	}
	count := 0
	err := filepath.WalkDir(*realFiles, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		file, err := image.Read(name, data)
		if _, other := errors.AsType[*objfile.FormatError](err); other {
			return nil
		} else if err != nil {
			return err
		}
		for _, m := range file.Images {
			if m.Kind != image.Other {
				count++
				holdAgainstLLVM(t, name, m)
			}
		}
		return nil
	})
	if t.Logf("%d images", count); err != nil || count == 0 {
		t.Fatal("found no images, or:", err)
	}
}

func universal(dir toolchaintest.Dir) []byte {
	sample(dir, "arm", "arm64", "1", "-fixup_chains")
	sample(dir, "intel", "x86_64", "1", "-no_fixup_chains")
	dir.Run(strings.TrimSpace(dir.Run("clang", "-print-prog-name=llvm-lipo")), "-create", "arm", "intel", "-output", "both")
	return dir.Read("both")
}

func TestUniversal(t *testing.T) {
	dir := toolchaintest.NewDir(t)
	data := universal(dir)
	file := read(t, data)
	holdAgainstLLVM(t, dir.Join("both"), file.For(image.ARM64))
	holdAgainstLLVM(t, dir.Join("both"), file.For(image.AMD64))
	if file.For(image.ARM64E) != nil || file.For(image.Haswell).CPU != image.AMD64 {
		t.Errorf("of %v, arm64e must take none and x86_64h must take x86_64", file.CPUs())
	}
	for _, whole := range [][]byte{data, dir.Read("intel")} {
		for size := 4; size < len(whole); size += 1 + size/50 {
			_, err := image.Read("cut.dylib", whole[:size])
			if damaged, ok := errors.AsType[*objfile.DamagedError](err); !ok || damaged.Path != "cut.dylib" {
				t.Fatalf("the first %d of %d bytes gave %v", size, len(whole), err)
			}
		}
	}
	if kind := read(t, dir.Read("a.o")).Images[0].Kind; kind != image.Other {
		t.Errorf("an object is of kind %d", kind)
	}
}

func FuzzRead(f *testing.F) {
	dir := toolchaintest.NewDir(f)
	f.Add(universal(dir))
	f.Add(dir.Read("intel"))
	f.Add(sample(dir, "wide", "x86_64", "(1L<<33)", "-fixup_chains"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if file, err := image.Read("fuzz.dylib", data); err == nil {
			for _, m := range file.Images {
				image.RequireOrdinalsInRange(t, m)
			}
		}
	})
}
