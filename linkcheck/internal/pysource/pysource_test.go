package pysource_test

import (
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"linkgraph/linkcheck/internal/pysource"
)

const file = "/site/pkg/__init__.py"

var cases = []struct {
	name, text string
	want       pysource.Effects
}{
	{"a folder beside the package", `
def _patch():
    if os.path.isdir(libs := os.path.abspath(os.path.join(os.path.dirname(__file__), os.pardir, 'pkg.libs'))):
        os.add_dll_directory(libs)`, pysource.Effects{Added: []string{"/site/pkg.libs"}}},
	{"pathlib, a BOM and CRLF", "\ufeffhere = Path(__file__).resolve().parent\r\nos.add_dll_directory(str(here / r'my libs\\é'))\r\n",
		pysource.Effects{Added: []string{"/site/pkg/my libs/é"}}},
	{"a list, of which a part is not known", `
dirs = [os.path.join(sys.exec_prefix, "Library", "bin"), os.path.dirname(__file__) + "/lib"]
dirs.append(__path__[0])
for d in filter(os.path.exists, dirs):
    os.add_dll_directory(d)`, pysource.Effects{Added: []string{"/site/pkg/lib", "/site/pkg"}, AddsUnknown: true}},
	{"the environment", `os.add_dll_directory(os.environ["CUDA_PATH"])`, pysource.Effects{AddsUnknown: true}},
	{"preloading by pattern", `
libs = os.path.abspath(os.path.join(os.path.dirname(__file__), '.libs'))
for name in glob.glob(os.path.join(libs, '*blas*dll')):
    WinDLL(os.path.abspath(name))
for name in (Path(__file__).parent / "more").glob("*.dll"):
    ctypes.CDLL(str(name))
kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)`, pysource.Effects{Opened: []string{"/site/pkg/.libs/*blas*dll", "/site/pkg/more/*.dll"}}},
	{"preloading what is not known", `ctypes.CDLL(find())`, pysource.Effects{OpensUnknown: true}},
	{"PATH", `os.environ["PATH"] = os.path.dirname(__file__) + os.pathsep + os.environ["PATH"]`, pysource.Effects{OnPath: []string{"/site/pkg"}}},
	{"PATH is only read", `print(os.environ['PATH'])`, pysource.Effects{}},
	{"comments, strings and definitions", `
"""os.add_dll_directory(os.path.dirname(__file__))"""
# os.add_dll_directory(os.path.dirname(__file__))
def add_dll_directory(path): pass`, pysource.Effects{}},
	{"too deep", "os.add_dll_directory(" + strings.Repeat("(", 5000) + "__file__", pysource.Effects{AddsUnknown: true}},
}

func TestRead(t *testing.T) {
	for _, c := range cases {
		if got := pysource.Read(file, []byte(c.text)); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestImports(t *testing.T) {
	got := pysource.Read(file, []byte("from . import (a,\n  b)\nimport pkg.c  # d\ne = 1\n")).Imported
	for name, want := range map[string]bool{"a": true, "b": true, "c": true, "d": false, "e": false} {
		if slices.Contains(got, name) != want {
			t.Errorf("%s in %q is not %t", name, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range cases[:len(cases)-1] {
		f.Add([]byte(c.text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		e := pysource.Read(file, text)
		for _, name := range slices.Concat(e.Added, e.OnPath, e.Opened) {
			if !path.IsAbs(name) {
				t.Errorf("%q is not absolute", name)
			}
		}
	})
}
