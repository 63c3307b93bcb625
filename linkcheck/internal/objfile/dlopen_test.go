package objfile_test

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/toolchaintest"
)

func parseShared(t *testing.T, data []byte) *objfile.Module {
	t.Helper()
	file, err := objfile.Parse("libself.so", data, nil)
	shared, ok := file.(*objfile.Module)
	if !ok {
		t.Fatalf("got %T, %v", file, err)
	}
	return shared
}

func dlopenNote(owner, body string) string {
	return fmt.Sprintf(".section .note.dlopen,\"a\",%%note\n.balign 4\n.long 4, %d, 0x407c0c0a\n.asciz %q\n.asciz %q\n.balign 4\n", len(body)+1, owner, body)
}

func crossLink(dir toolchaintest.Dir, target, source string) []byte {
	dir.Run("clang", "--target="+target, "-O2", "-fPIC", "-c", source, "-o", "self.o")
	dir.Run("ld.lld", "-shared", "-O2", "-soname=libself.so", "self.o", "-o", "libself.so")
	return dir.Read("libself.so")
}

func TestDlopenNotesInEveryClassAndByteOrder(t *testing.T) {
	dir := toolchaintest.NewDir(t)
	dir.Write("notes.s", dlopenNote("FDO", `[{"soname":["liba.so.2","liba.so.1"],"feature":"a","description":"A","priority":"required"}]`)+
		dlopenNote("XYZ", `[{"soname":["libother.so"]}]`)+dlopenNote("FDO", `[{"soname":["libb.so"]}]`))
	want := []objfile.DlopenNote{
		{SONAMEs: []string{"liba.so.2", "liba.so.1"}, Feature: "a", Description: "A", Priority: "required"},
		{SONAMEs: []string{"libb.so"}, Priority: "recommended"},
	}
	for _, target := range []string{"x86_64-linux-gnu", "i386-linux-gnu", "powerpc-linux-gnu", "powerpc64-linux-gnu"} {
		if got, err := parseShared(t, crossLink(dir, target, "notes.s")).DlopenNotes(); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", target, got, err)
		}
	}
}

func TestABadDlopenNoteSparesTheOthers(t *testing.T) {
	dir := toolchaintest.NewDir(t)
	for _, body := range []string{`[{`, `[{"feature":"x"}]`, `[{"soname":["liba.so"],"priority":"urgent"}]`} {
		dir.Write("notes.s", dlopenNote("FDO", body)+dlopenNote("FDO", `[{"soname":["libb.so"]}]`))
		if got, err := parseShared(t, crossLink(dir, "x86_64-linux-gnu", "notes.s")).DlopenNotes(); err == nil || len(got) != 1 {
			t.Errorf("%s: got %+v, %v", body, got, err)
		}
	}
}

func TestLibraryStrings(t *testing.T) {
	dir := toolchaintest.NewDir(t)
	dir.Write("opens.c", `void *dlopen(const char *, int); void use(const char *);
const char *table[] = {"libtable.so.3"};
void libsymbol(void) __asm__("libsymbol.so"); void libsymbol(void) {}
void run(void) {
	dlopen("libwhole.so.1.2", 1); dlopen("/opt/x/libpath.so", 1); dlopen("libtail.so", 1);
	use("cannot open libtail.so"); use("cannot open libtable.so.3"); use("cannot open liblogged.so");
	use("failed:\nlibline.so"); use("libfirst.so is missing"); use("lib%s.so"); use("%s/libdir.so");
	use("libstem.so.%d"); use("libself.so"); use("libx.socket"); use("libx.so.conf"); use("glibc.so");
}`)
	want := []string{"/opt/x/libpath.so", "libstem.so", "libtable.so.3", "libtail.so", "libwhole.so.1.2"}
	for _, target := range []string{"x86_64-linux-gnu", "aarch64-linux-gnu"} {
		data := crossLink(dir, target, "opens.c")
		if bytes.Contains(data, []byte("\x00libtail.so")) {
			t.Fatalf("%s: the linker merged no tails", target)
		}
		headless := slices.Clone(data)
		clear(headless[40:48])
		for _, data := range [][]byte{data, headless} {
			if got := parseShared(t, data).LibraryStrings(); !slices.Equal(got, want) {
				t.Errorf("%s: got %q", target, got)
			}
		}
	}
	dir.Write("quiet.c", `const char *name(void) { return "libwhole.so"; }`)
	if got := parseShared(t, crossLink(dir, "x86_64-linux-gnu", "quiet.c")).LibraryStrings(); got != nil {
		t.Errorf("with no dlopen: got %q", got)
	}
}
