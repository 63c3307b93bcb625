package objfile_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/toolchaintest"
	"linkgraph/testdata/tooltest"
)

const seedSource = `void *dlopen(const char *, int); extern int outside; int merged; static int hidden = 1;
__attribute__((weak)) int feeble = 2; extern int strong __attribute__((alias("feeble")));
const char *table[] = {"cannot open libtail.so", "libtail.so", "libstem.so.%d"};
int run(void) { return outside + hidden++ + !dlopen("libwhole.so.1", 1); }`

// seed adds the file "out" that each recipe makes. Outside CI, a missing tool costs only its seeds.
func seed(f *testing.F, recipes ...string) {
	dir := toolchaintest.NewDir(f)
	dir.Write("a.c", seedSource)
	dir.Write("p.s", providerSource+"\n"+dlopenNote("FDO", `[{"soname":["liba.so.1"],"priority":"required"}]`))
	dir.Write("w.c", "__declspec(dllexport) int a; __declspec(selectany) int b = 1; __attribute__((weak)) int c(void) { return a ? c() : 0; }")
	dir.Write("w.def", "LIBRARY w\nEXPORTS\na DATA\nc\n")
	dir.Write("p.map", "V1 { global: plain; }; V2 { global: feeble; } V1;")
	f.Add([]byte("!<arch>\n"))
recipes:
	for _, recipe := range recipes {
		for command := range strings.SplitSeq(recipe, ";") {
			args := strings.Fields(command)
			if _, err := exec.LookPath(args[0]); testing.Short() || err != nil && !tooltest.InCI() {
				continue recipes
			}
			dir.Run(args...)
		}
		f.Add(dir.Read("out"))
	}
}

func FuzzObject(f *testing.F) {
	seed(f, "gcc -c -fcommon a.c -o out", "gcc -c -flto a.c -o out",
		"clang --target=aarch64-linux-gnu -c a.c -o out", "clang --target=powerpc-linux-gnu -c p.s -o out")
	f.Fuzz(checkFile)
}

func FuzzCOFF(f *testing.F) {
	seed(f, "x86_64-w64-mingw32-gcc -c w.c -o out", "x86_64-w64-mingw32-gcc -c -Wa,-mbig-obj -flto w.c -o out",
		"clang --target=i686-w64-mingw32 -c w.c -o out", "rm -f out; llvm-dlltool -m i386:x86-64 -d w.def -l out")
	f.Fuzz(checkFile)
}

func FuzzBitcode(f *testing.F) {
	seed(f, "clang -c -flto a.c -o out", "clang -c -flto=thin -fcommon a.c -o out")
	f.Fuzz(checkFile)
}

func FuzzShared(f *testing.F) {
	const link = "; ld.lld -shared -O2 -z norelro -soname libp.so -rpath /x a.o -o out "
	seed(f, "clang --target=x86_64-linux-gnu -O1 -fPIC -c a.c"+link+"--hash-style=gnu",
		"clang --target=aarch64-linux-gnu -O1 -fPIC -c a.c"+link+"--hash-style=sysv",
		"clang --target=powerpc-linux-gnu -c p.s -o a.o"+link+"--version-script p.map",
		"clang --target=x86_64-linux-gnu -c p.s -o a.o"+link+"--version-script p.map --hash-style=gnu",
		"gcc -fPIC -shared -nostartfiles -Wl,-z,noseparate-code,-z,norelro,-z,max-page-size=4096 a.c -o out")
	f.Fuzz(checkFile)
}

func FuzzArchive(f *testing.F) {
	const member = "rm -f out; gcc -c a.c -o a-member-with-a-long-name.o; ar %s out a-member-with-a-long-name.o"
	seed(f, fmt.Sprintf(member, "rcs"), fmt.Sprintf(member, "rcS"), fmt.Sprintf(member, "rcsT"))
	f.Fuzz(checkFile)
}

func checkFile(t *testing.T, data []byte) {
	file, err := objfile.Parse("file", slices.Clip(data), func(string) (*objfile.Object, error) { return nil, fs.ErrNotExist })
	if _, damaged := errors.AsType[*objfile.DamagedError](err); damaged != (file == nil) {
		t.Fatalf("got %T and %v", file, err)
	}
	switch file := file.(type) {
	case *objfile.Object:
		checkObject(t, file)
	case *objfile.Module:
		checkDynamic(t, file)
	case *objfile.Archive:
		file.Arch()
		if file.ByMembers().Len() != len(file.Names) {
			t.Fatalf("%d members have the names %q", file.Len(), file.Names)
		}
		for _, entry := range file.Index() {
			if int(entry.Member) >= file.Len() || !slices.Contains(file.Definers(entry.Name), entry.Member) {
				t.Fatalf("index entry %+v, of %d members", entry, file.Len())
			}
			file.StrongDefiner(entry.Name)
		}
		for i := range file.Len() {
			if member, err := file.Member(i); err == nil {
				checkObject(t, member)
			}
		}
	}
}

// checkObject tests every number that the linker model uses as an index.
func checkObject(t *testing.T, o *objfile.Object) {
	for _, s := range o.Symbols {
		if s.Hash != objfile.Hash(s.Name) || s.Section != 0 && int(s.Section) >= len(o.Sections) ||
			s.Kind != objfile.Undefined && o.Definition(s.Name) == nil {
			t.Fatalf("symbol %+v", s)
		}
	}
	for i, section := range o.Sections {
		if int(section.Group) > len(o.Groups) {
			t.Fatalf("section %d is in group %d of %d", i, section.Group, len(o.Groups))
		}
		count := 0
		for r := range o.Relocations(i) {
			if count++; r.Global >= len(o.Symbols) || int(r.Section) >= len(o.Sections) {
				t.Fatalf("relocation %+v", r)
			}
		}
		if functions, shared := o.FrameRecords(i); len(slices.Concat(functions...))+len(shared) != count {
			t.Fatalf("the frame records of section %d lose relocations", i)
		}
	}
	for _, use := range o.Uses() {
		if s := o.Symbols[use.Global]; s.Kind == objfile.Defined && (!o.Arch.Windows || !s.Weak) {
			t.Fatalf("%+v uses a definition", use)
		}
	}
	o.FixedAddresses()
	o.DefinesLocally("hidden")
}

func checkDynamic(t *testing.T, s *objfile.Module) {
	// Only the later members of a scope are found through their listed hashes.
	var scope objfile.Scope
	for range 8 {
		scope.Add(&objfile.Module{})
	}
	scope.Add(s)
	for export := range s.Exports() {
		at, _ := scope.Find(export.Name, export.Hash, func(int, *objfile.Symbol) bool { return true })
		if export.Kind == objfile.Undefined || at >= 0 != s.Defines(export.Name) {
			t.Fatalf("export %+v is at %d of a scope", export, at)
		}
		if alias, ok := s.StrongAlias(export.Name); ok && alias.Weak {
			t.Fatalf("the strong alias of %q is weak", export.Name)
		}
	}
	for i := range s.Imports() {
		s.Binds(&s.Imports()[i])
		s.Defines(s.Imports()[i].Name)
	}
	s.DefinesLocally("hidden")
	s.ThreadLocalHashes()
	notes, _ := s.DlopenNotes()
	for _, note := range notes {
		if len(note.SONAMEs) == 0 || note.Priority == "" {
			t.Fatalf("note %+v", note)
		}
	}
	if names := s.LibraryStrings(); !slices.IsSorted(names) || slices.ContainsFunc(names, func(name string) bool { return !strings.Contains(name, ".so") }) {
		t.Fatalf("library strings %q", names)
	}
}

func TestThinArchiveThatHoldsItself(t *testing.T) {
	path := toolchaintest.NewDir(t).Write("self.a", fmt.Sprintf("!<thin>\n%-48s%-10d`\n", "self.a/", 68))
	var store objfile.Store
	defer store.Close()
	archive, ok := must(store.Open(path)).(*objfile.Archive)
	if !ok || archive.Len() != 1 {
		t.Fatalf("got %+v", archive)
	}
	if _, err := archive.Member(0); err == nil || len(archive.Index()) != 0 {
		t.Errorf("got %v and %v", err, archive.Index())
	}
}
