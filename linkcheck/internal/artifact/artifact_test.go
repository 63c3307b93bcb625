package artifact

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"linkgraph/linkcheck/internal/objfile"
)

func TestLinksStayInsideARoot(t *testing.T) {
	outside := folder(t, "file=outside")
	root := folder(t, "usr/lib/a=A", "usr/lib.txt=T", "lib->/usr/lib", "up->../../../usr/lib/a", "loop->/loop", "out->"+outside, "proc/1=P")
	a := mustOpen(t, root, root, Root)
	wantEntries(t, a, "/lib->/usr/lib", "/loop->", "/out->", "/up->/usr/lib/a", "/usr/lib.txt=T", "/usr/lib/a=A")
	for path, want := range map[string]error{
		"/lib/../lib.txt": nil, "/../../up": nil, "/loop": syscall.ELOOP, "/out/file": fs.ErrNotExist,
		"/gone/../up": fs.ErrNotExist, "/up/": syscall.ENOTDIR,
	} {
		if _, err := a.FS.Open(path); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
	for _, path := range []string{"/out/file", "/gone/../out/file", "/loop"} {
		if _, err := os.Stat(a.HostPath(path)); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s is at %s: %v", path, a.HostPath(path), err)
		}
	}
	first, _ := a.FS.Open("/lib/a")
	if second, _ := a.FS.Open("/up"); first != second || first == nil {
		t.Error("one file was opened twice")
	}
	for _, name := range []string{root + "/lib", "/lib", "usr/lib"} {
		a := mustOpen(t, name, root, Folder)
		if a.Top != "/usr/lib" || !a.Contains("/up") || !a.Contains("/lib/gone") || a.Contains("/usr/lib.txt") {
			t.Errorf("%s: Top is %s, or Contains is wrong", name, a.Top)
		}
	}
	if beside := mustOpen(t, outside, root, Folder); beside.Display(beside.Top) != outside || beside.HostPath(beside.Top) != outside || beside.FS.List("/lib") == nil {
		t.Errorf("a folder outside the root is at %s", beside.Top)
	}
}

func TestAFileKeepsItsLastLink(t *testing.T) {
	dir := folder(t, "real/x=\x7fELF", "x->real/x", "text=hello")
	check(t, syscall.Mkfifo(dir+"/pipe", 0o600))
	a := mustOpen(t, dir+"/x", "", File)
	wantEntries(t, a, dir+"/x->"+dir+"/real/x")
	if a.ContentOf(a.Top) != ELF || a.ContentOf(dir+"/text") != Data || a.ContentOf(dir+"/pipe") != Data || !a.Contains(dir+"/real/x") || a.Contains(dir+"/text") {
		t.Error("ContentOf or Contains is wrong")
	}
}

func TestWheelsUnpackAsPipDoesAndZipsAsUnzip(t *testing.T) {
	entries := []string{"p/a=A", "p/b->a", "p-1.data/platlib/p/c=C", "p-1.data/scripts/s=S"}
	wantEntries(t, mustOpen(t, saved(t, zipped(t, entries...)), "", Archive), "p-1.data/platlib/p/c=C", "p-1.data/scripts/s=S", "p/a=A", "p/b->p/a")
	wheel := saved(t, zipped(t, append(entries, "p-1.dist-info/WHEEL=")...))
	a := mustOpen(t, wheel, folder(t, "lib/z=Z"), Wheel)
	wantEntries(t, a, "p-1.data/scripts/s=S", "p-1.dist-info/WHEEL=", "p/a=A", "p/b=a", "p/c=C")
	if !slices.Equal(a.FS.List("/lib"), []string{"z"}) || a.Contains("/lib/z") || a.FS.List(a.Top+"/../../lib") != nil {
		t.Error("the wheel does not sit in the root, apart from it")
	}
	if got := a.Display(a.HostPath(a.Inside("p/a"))); got != "p/a" {
		t.Errorf("a host path is shown as %s", got)
	}
	if a.Inside("p-1.data/scripts/s") != a.Top+"/bin/s" || a.Member(a.Inside("p/c")) != "p-1.data/platlib/p/c" {
		t.Error("the schemes are not where an installer puts them")
	}
}

func TestTarballsInEveryCompression(t *testing.T) {
	plain := tarball(t, "./d/", "./d/a=A", "d/b=>d/a", "l->d/a")
	for name, wrap := range map[string]func(io.Writer) (io.WriteCloser, error){
		"gzip": func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil },
		"xz":   func(w io.Writer) (io.WriteCloser, error) { return xz.NewWriter(w) },
		"zstd": func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) },
	} {
		t.Run(name, func(t *testing.T) {
			var packed bytes.Buffer
			w, err := wrap(&packed)
			check(t, err)
			_, err = io.WriteString(w, plain)
			check(t, errors.Join(err, w.Close()))
			wantEntries(t, mustOpen(t, saved(t, packed.String()), "", Archive), "d/a=A", "d/b=A", "l->d/a")
			wantRefused(t, packed.String()[:packed.Len()/2], "truncated")
			wantRefused(t, packed.String()[:packed.Len()-2], "truncated")
		})
	}
}

func TestOnlyASystemIsARoot(t *testing.T) {
	mustOpen(t, saved(t, tarball(t, "usr/lib/ld-linux.so.2=", "lib->/usr/lib")), "", Root)
	mustOpen(t, saved(t, tarball(t, "usr/bin/x=", "etc/x.conf=", `manifest.json=[{"name":"x"}]`)), "", Archive)
}

func TestOnlyUnneededContentIsCut(t *testing.T) {
	long := strings.Repeat("x", keepWholeUpTo+1)
	a := mustOpen(t, saved(t, tarball(t, "data="+long, "elf=\x7fELF"+long, "etc/ld.so.cache="+long)), "", Archive)
	for name, want := range map[string]int{"data": KeptHead, "elf": len(long) + 4, "etc/ld.so.cache": len(long)} {
		if data, err := a.FS.ReadFile(a.Top + "/" + name); len(data) != want {
			t.Errorf("%s: %d bytes, %v", name, len(data), err)
		}
	}
}

func TestEntriesNeverWriteOutside(t *testing.T) {
	outside := folder(t, "kept=old")
	entries := []string{outside + "/absolute=", "dir->" + outside, "dir/through=", "file->" + outside + "/kept", "file=new"}
	mustOpen(t, saved(t, tarball(t, entries...)), "", Archive)
	mustOpen(t, saved(t, zipped(t, entries...)), "", Archive)
	wantEntries(t, mustOpen(t, outside, "", Folder), outside+"/kept=old")
	wantRefused(t, tarball(t, "hard=>"+outside+"/kept"), "not a file in the archive")
}

func wantRefused(t *testing.T, data, cause string) {
	t.Helper()
	path, scratch := saved(t, data), t.TempDir()
	t.Setenv("TMPDIR", scratch)
	_, err := NewOpener(&objfile.Store{}, Options{}).Open(t.Context(), path)
	if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v, want %q and the file's name", err, cause)
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("%s was left behind", left[0].Name())
	}
}

func TestBadArchivesAreRefused(t *testing.T) {
	two := tarball(t, "a=A", "b=B")
	wantRefused(t, "hello", "is not an ELF file")
	wantRefused(t, two[:1024], "truncated")
	wantRefused(t, two[:512], "truncated")
	wantRefused(t, zipped(t, "a=A")[:60], "truncated")
	wantRefused(t, "!<arch>\ndebian-binary   0           0     0     100644  4         `\n2.0\n", "truncated")
	wantRefused(t, "\xed\xab\xee\xdb"+strings.Repeat("x", 200), "RPM header is damaged")
	wantRefused(t, "\x7fELF\x02\x01\x01\x00AI\x02"+strings.Repeat("\x00", 200), "no squashfs")
	wantRefused(t, zipped(t, "p-1.dist-info/WHEEL=", "../../../a="), "outside")
	wantRefused(t, tarball(t, "../a="), "outside")
	wantRefused(t, zipped(t, "a/../../a="), "outside")
	wantRefused(t, tarball(t, "a->a", "a/b="), "loop")
	wantRefused(t, tarball(t, "a=", "a/b="), "both a file and a folder")
	wantRefused(t, tarball(t, strings.Repeat("a/", 300)+"b="), "256 elements")
	wantRefused(t, tarball(t, strings.Repeat("a", 5000)+"="), "4095 bytes")
	wantRefused(t, tarball(t, "a->"+strings.Repeat("./", 5000)), "4095 bytes")
	wantRefused(t, "\x28\xb5\x2f\xfd\x00\xb0\x01\x00\x00", "zstd window")
	var deep []string
	for i := range 400 {
		deep = append(deep, strconv.Itoa(i)+strings.Repeat("/d", 250)+"=")
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := io.WriteString(writer, tarball(t, deep...))
	check(t, errors.Join(err, writer.Close()))
	wantRefused(t, packed.String(), "one entry for each byte")
}

func TestLimits(t *testing.T) {
	defer func(stated limits) { statedLimits = stated }(statedLimits)
	statedLimits = limits{entries: 3, depth: 9, bytes: 1 << 20, ratio: 10, grace: 1000, names: 20}
	wantRefused(t, tarball(t, "a->0123456789", "b->0123456789"), "its names are over")
	wantRefused(t, tarball(t, "a=", "b=", "c=", "d="), "3 entries")
	wantRefused(t, zipped(t, "a/b/c/d="), "3 entries")
	wantRefused(t, zipped(t, "a="+strings.Repeat("0", 1<<19)), "10 times its size")
	wantRefused(t, tarball(t, "a="+strings.Repeat("0", 1<<21)), "GiB")
}

func TestCancellingRemovesScratch(t *testing.T) {
	path, scratch := saved(t, tarball(t, "a=A")), t.TempDir()
	t.Setenv("TMPDIR", scratch)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := NewOpener(&objfile.Store{}, Options{Progress: func(string) { cancel() }}).Open(ctx, path)
	if left, _ := os.ReadDir(scratch); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("got %v, and %d left", err, len(left))
	}
}

func TestLayersStackInEveryImageFormat(t *testing.T) {
	const config = `{"config":{"Env":["LD_LIBRARY_PATH=/a:/b"],"WorkingDir":"/w"}}`
	lower := tarball(t, "usr/lib/gone=G", "usr/lib/first=1", "usr/lib/twin=>usr/lib/first", "lib->/usr/lib", "o/old=", "o/d/old=", "f/x=")
	upper := tarball(t, "usr/lib/.wh.gone=", "usr/lib/first=2", "lib/new=N", "o/d/new=", "o/.wh..wh..opq=", "f=F", ".wh.f=")
	var l layout
	oci := l.entries(l.image(config, lower, upper))
	docker := tarball(t, "1/layer.tar="+lower, "2.tar="+upper, "2/layer.tar->../2.tar", "c.json="+config,
		`manifest.json=[{"Config":"c.json","Layers":["1/layer.tar","2/layer.tar"]}]`)
	for _, path := range []string{folder(t, oci...), saved(t, tarball(t, oci...)), saved(t, docker)} {
		a := mustOpen(t, path, "", Image)
		wantEntries(t, a, "/f=F", "/lib->/usr/lib", "/o/d/new=", "/usr/lib/first=2", "/usr/lib/new=N", "/usr/lib/twin=1")
		if !slices.Equal(a.LibraryPath, []string{"/a", "/b"}) || a.WorkDir != "/w" {
			t.Errorf("got %q in %s", a.LibraryPath, a.WorkDir)
		}
	}
	wantRefused(t, tarball(t, oci[1:]...), "a layer is missing")
	wantRefused(t, tarball(t, append(oci, oci[0][:len(oci[0])-2048])...), "truncated")
}

func TestAnIndexGivesEveryImageAndThisCPUFirst(t *testing.T) {
	var l layout
	image := func(system, cpu string) string {
		return l.image(`{"os":"`+system+`","architecture":"`+cpu+`"}`, tarball(t, "cpu="+cpu))
	}
	others := []string{image("unknown", "unknown"), image("linux", "vax"), image("linux", "m68k")}
	native := image("linux", runtime.GOARCH)
	wantEntries(t, mustOpen(t, folder(t, l.entries(others...)...), "", Image), "/cpu=vax")
	first := mustOpen(t, saved(t, tarball(t, l.entries(append(others, native)...)...)), "", Image)
	wantEntries(t, first, "/cpu="+runtime.GOARCH)
	for i, cpu := range []string{"vax", "m68k"} {
		other, err := first.Others[i](t.Context())
		check(t, err)
		wantEntries(t, other, "/cpu="+cpu)
		check(t, other.Close())
	}
}
