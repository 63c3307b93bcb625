package loader_test

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"linkgraph/linkcheck/internal/loader"
)

// rooted is a layout that stands for a whole system. Its loader is a library with chosen strings after it.
func rooted(t *testing.T, interpreter, strings string) layout {
	t.Helper()
	l := newLayout(t, "gcc")
	if l.shared("probe").Arch.Machine != elf.EM_X86_64 {
		t.Skip("the directory names are those of x86-64")
	}
	l.interpreter = interpreter
	l.build(file{path: interpreter[1:], defines: "from_loader"})
	l.Write(interpreter, string(l.Read(interpreter))+"\x00"+strings)
	return l
}

// expect loads /app in a rooted layout, after adding files to it.
func (l layout) expect(want string, files ...file) *loader.Process {
	l.t.Helper()
	l.build(files...)
	process := l.load(newDisk(l.t, l.Path), "/app", loader.Options{})
	if got := l.describe(process); got != want {
		l.t.Errorf("got  %s\nwant %s", got, want)
	}
	return process
}

const (
	glibcPath = "/lib64/ld-linux-x86-64.so.2"
	fedora    = "/lib64/\x00/usr/lib64/\x00glibc-hwcaps\x00release version 2.40.\x00"
	newest    = "/lib64/\x00/usr/lib64/\x00glibc-hwcaps\x00release version 2.41.\x00"
	debian    = "/lib/x86_64-linux-gnu/\x00/usr/lib/x86_64-linux-gnu/\x00/lib/\x00/usr/lib/\x00glibc-hwcaps\x00release version 2.36.\x00"
)

func TestDefaultDirectories(t *testing.T) {
	app := file{path: "app", needs: "liba"}
	l := rooted(t, glibcPath, fedora)
	l.expect("missing liba", app, file{path: "usr/lib/liba"})
	l.expect("/usr/lib64/liba by default", file{path: "usr/lib64/liba"})
	l.expect("missing liba", file{path: "app", needs: "liba", flags: "-z nodefaultlib"})

	l = rooted(t, glibcPath, debian)
	l.expect("/usr/lib/liba by default", app, file{path: "usr/lib/liba"}, file{path: "usr/lib64/liba"})

	l = rooted(t, glibcPath, "")
	l.expect("/usr/lib/x86_64-linux-gnu/liba by default", app, file{path: "usr/lib/liba"}, file{path: "usr/lib/x86_64-linux-gnu/liba"})
}

func TestLibAndPlatform(t *testing.T) {
	for strings, lib := range map[string]string{fedora: "lib64", debian: "lib/x86_64-linux-gnu"} {
		l := rooted(t, glibcPath, strings)
		l.expect("/x/"+lib+"/liba by RUNPATH", file{path: "app", needs: "liba", runpath: "/x/$LIB"}, file{path: "x/" + lib + "/liba"})
		l.expect("/y/haswell/liba by RUNPATH", file{path: "app", needs: "liba", runpath: "/y/${PLATFORM}"}, file{path: "y/haswell/liba"})
	}
}

func TestCPUSubdirectories(t *testing.T) {
	for strings, winner := range map[string]string{fedora: "/x/liba", debian: "/x/tls/x86_64/liba"} {
		l := rooted(t, glibcPath, strings)
		l.expect(winner+" by RPATH", file{path: "app", needs: "liba", rpath: "/x"}, file{path: "x/liba"}, file{path: "x/tls/liba"}, file{path: "x/tls/x86_64/liba"})
		l.expect("/x/glibc-hwcaps/x86-64-v3/liba by RPATH", file{path: "x/glibc-hwcaps/x86-64-v2/liba"}, file{path: "x/glibc-hwcaps/x86-64-v3/liba"})
	}
}

func TestCache(t *testing.T) {
	ldconfig, err := exec.LookPath("ldconfig")
	if err != nil {
		ldconfig = "/sbin/ldconfig"
	}
	for _, format := range []string{"new", "compat", "old"} {
		t.Run(format, func(t *testing.T) {
			l := rooted(t, glibcPath, fedora)
			l.Write("etc/ld.so.conf", "/x\n/y\n/usr/lib64\n")
			update := func(files ...file) {
				l.build(files...)
				l.Run(ldconfig, "-r", l.Path, "-X", "-c", format)
			}
			update(file{path: "x/liba.so.1"}, file{path: "y/liba.so.1"}, file{path: "usr/lib64/liba.so.1"}, file{path: "usr/lib64/libb.so.1"})
			l.expect("/x/liba.so.1 by ld.so.cache, missing libb.so.1", file{path: "app", needs: "liba.so.1 libb.so.1", flags: "-z nodefaultlib"})
			l.expect("/y/liba.so.1 by RUNPATH", file{path: "app", needs: "liba.so.1", runpath: "/y"})
			l.expect("missing libnew.so.1", file{path: "app", needs: "libnew.so.1"}, file{path: "x/libnew.so.1"})

			l.must(os.Remove(l.Join("x/liba.so.1")))
			l.expect("/usr/lib64/liba.so.1 by default", file{path: "app", needs: "liba.so.1"})
			if format == "new" {
				update(file{path: "y/glibc-hwcaps/x86-64-v2/liba.so.1"}, file{path: "y/glibc-hwcaps/x86-64-v3/liba.so.1"}, file{path: "y/glibc-hwcaps/zzz/liba.so.1"})
				l.expect("/y/glibc-hwcaps/x86-64-v3/liba.so.1 by ld.so.cache")
			}
		})
	}
}

func TestInterpreter(t *testing.T) {
	l := rooted(t, glibcPath, "/lib/\x00")
	name := filepath.Base(glibcPath)
	l.expect("", file{path: "app", needs: name, uses: "from_loader", rpath: "/x"}, file{path: "x/" + name})
	l.must(os.Remove(l.Join(glibcPath)))
	if p := l.expect("/lib/liba by default", file{path: "app", needs: "liba"}, file{path: "lib/liba"}); p.MissingInterpreter != glibcPath {
		t.Errorf("the missing interpreter is %q", p.MissingInterpreter)
	}
}

func TestSystemPreload(t *testing.T) {
	l := rooted(t, glibcPath, fedora)
	l.Write("etc/ld.so.preload", "# /x/libb\n/x/gone /x/liba\n")
	l.expect("/x/liba by path", file{path: "app"}, file{path: "x/liba"}, file{path: "x/libb"})
}

func TestMuslSystem(t *testing.T) {
	l := rooted(t, "/lib/ld-musl-x86_64.so.1", "")
	l.expect("", file{path: "app", needs: "libc.musl-x86_64.so.1 libm.so.6 libpthread.so.0", uses: "from_loader"}, file{path: "lib/libm.so.6"})
	l.expect("/usr/local/lib/liba by default", file{path: "app", needs: "liba"}, file{path: "usr/local/lib/liba"}, file{path: "usr/lib/liba"})
	l.Write("etc/ld-musl-x86_64.path", "/y:/z\n/x\n")
	l.expect("/x/liba by default", file{path: "x/liba"})

	l.build(file{path: "libb", needs: "libc.so liba", uses: "from_loader"})
	if got := l.describe(l.load(newDisk(t, l.Path), "/libb", loader.Options{})); got != "/x/liba by default" {
		t.Errorf("a library that needs musl: %s", got)
	}
	l.build(file{path: "y/liba", foreign: true})
	if p := l.load(newDisk(t, l.Path), "/app", loader.Options{}); len(p.Missing) != 1 || p.Missing[0].Fatal == "" {
		t.Errorf("a file for another CPU did not stop the search: %s", l.describe(p))
	}
}

func TestPlacesTried(t *testing.T) {
	l := rooted(t, glibcPath, fedora)
	l.build(file{path: "app", needs: "liba libb", rpath: "/x:relative"}, file{path: "x/liba", foreign: true}, file{path: "x/libb", needs: "liba"})
	p := l.load(newDisk(t, l.Path), "/app", loader.Options{LibraryPath: []string{"/y"}})
	if len(p.Missing) != 1 || !slices.Equal(p.Missing[0].By, p.Objects) || p.Missing[0].Tried[0].Skipped == "" {
		t.Fatalf("missing: %+v", p.Missing)
	}
	root, tried := p.Objects[0], p.Missing[0].Tried
	want := []loader.Place{
		{Dir: "/x", Rule: loader.RPath, Owner: root, Skipped: tried[0].Skipped}, {Dir: "relative", Rule: loader.RPath, Owner: root},
		{Dir: "/y", Rule: loader.LibraryPath}, {Dir: "/lib64", Rule: loader.Default}, {Dir: "/usr/lib64", Rule: loader.Default},
	}
	if !slices.Equal(tried, want) {
		t.Errorf("got  %+v\nwant %+v", tried, want)
	}
}
