package loader_test

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
)

func TestCopyRelocation(t *testing.T) {
	l := newLayout(t, "gcc")
	l.build(file{path: "liba", defines: "count"})
	l.Write("main.c", "extern int count; int main(void) { return count; }\n")
	l.Run("gcc", "-fno-pic", "-no-pie", "main.c", "liba", "-Wl,-rpath,$ORIGIN", "-o", "app")
	for defines, want := range map[string]int{"count": 0, "other": 1} {
		l.build(file{path: "liba", defines: defines})
		p := l.load(newDisk(t, ""), l.Join("app"), loader.Options{})
		if l.compare(p, loader.Options{}); len(p.Unresolved) != want {
			t.Errorf("with %s: %s", defines, l.describe(p))
		}
	}
}

func TestNoVersionTable(t *testing.T) {
	for strings, want := range map[string]string{debian: "/liba by RPATH, no V1 for [f]", fedora: "/liba by RPATH, no V1 for [f]", newest: "/liba by RPATH"} {
		rooted(t, glibcPath, strings).expect(want, file{path: "app", needs: "liba", uses: "f@V1", rpath: "/"}, file{path: "liba", defines: "f"})
	}
}

func TestStaticPrograms(t *testing.T) {
	l := newLayout(t, "gcc")
	for _, flag := range []string{"-static", "-static-pie"} {
		l.NeedLink("gcc", flag)
		if p := l.load(newDisk(t, ""), l.Join("probe"), loader.Options{}); l.describe(p) != "" || p.MissingInterpreter != "" {
			t.Errorf("%s: %+v", flag, p)
		}
	}
}

func TestUnusableFiles(t *testing.T) {
	l := rooted(t, glibcPath, fedora)
	l.build(file{path: "app", needs: "liba", rpath: "/x:/y"}, file{path: "y/liba"})
	good := l.Read("y/liba")
	changed := func(at int, value byte) string {
		return string(good[:at]) + string([]byte{value}) + string(good[at+1:])
	}
	const firstAddress = 64 + 16
	for content, want := range map[string]string{
		string(good[:600]):                          "is damaged",
		string(l.Read("scratch.o")):                 "is not a shared library",
		changed(firstAddress, 1):                    "missing liba: /x/liba",
		changed(elf.EI_CLASS, byte(elf.ELFCLASS32)): "/y/liba by RPATH",
	} {
		l.Write("x/liba", content)
		if got := l.describe(l.load(newDisk(t, l.Path), "/app", loader.Options{})); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
	model := loader.New(newDisk(t, l.Path), loader.Options{})
	if _, err := model.Load("/gone"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an absent root: %v", err)
	}
	if _, err := model.Load("/scratch.o"); err == nil {
		t.Error("an object file was loaded")
	}
}

func symbols(kind objfile.Kind, names ...string) []objfile.Symbol {
	var list []objfile.Symbol
	for _, name := range names {
		list = append(list, objfile.Symbol{Name: name, Hash: objfile.Hash(name), Kind: kind})
	}
	return list
}

func TestPredictions(t *testing.T) {
	files := newDisk(t, t.TempDir())
	imports := symbols(objfile.Undefined, "used", "unused")
	imports[1].Unused = true
	files.predicted["/app"] = &objfile.Module{Program: true, Needed: []string{"liba"}}
	files.predicted["/app"].(*objfile.Module).SetImports(imports)
	for library, partial := range map[objfile.File]bool{&objfile.Module{}: false, &objfile.Module{Partial: true}: true, objfile.Pending{}: true} {
		files.predicted["/lib/liba"] = library
		p, err := loader.New(files, loader.Options{}).Load("/app")
		if err != nil || p.Partial != partial || len(p.Missing) > 0 || partial && len(p.Unresolved) > 0 || !partial && len(p.Unresolved) != 1 {
			t.Errorf("%+v: %+v, %v", library, p, err)
		}
	}
}

// project predicts libraries in which each needs five earlier ones, and as many programs over them.
func project(t testing.TB, size int) disk {
	const width = 200
	files, random := newDisk(t, t.TempDir()), rand.New(rand.NewPCG(1, 0))
	user := func(below int) *objfile.Module {
		shared := &objfile.Module{RunPath: []string{"/out"}}
		for i := range min(below, 5) {
			provider := below - 1 - random.IntN(min(below, 1+10*i))
			shared.Needed = append(shared.Needed, fmt.Sprint("lib", provider))
			for range width / 5 {
				shared.SetImports(append(shared.Imports(), symbols(objfile.Undefined, fmt.Sprint("f", provider, "_", random.IntN(width)))...))
			}
		}
		return shared
	}
	for i := range size {
		library, program := user(i), user(size)
		var names []string
		for j := range width {
			names = append(names, fmt.Sprint("f", i, "_", j))
		}
		library.SetExports(symbols(objfile.Defined, names...))
		program.Program = true
		files.predicted[fmt.Sprint("/out/lib", i)], files.predicted[fmt.Sprint("/app", i)] = library, program
	}
	return files
}

// What one program's load taught must not leak into that of a program without the provider.
func TestLoadsStayApart(t *testing.T) {
	const size = 40
	files := project(t, size)
	extra := &objfile.Module{}
	extra.SetExports(symbols(objfile.Defined, "extra"))
	files.predicted["/out/libextra"] = extra
	files.predicted["/out/libuser"] = &objfile.Module{}
	files.predicted["/out/libuser"].(*objfile.Module).SetImports(symbols(objfile.Undefined, "extra"))
	for i := range size {
		program, _ := files.predicted[fmt.Sprint("/app", i)].(*objfile.Module)
		if program.Needed = append(program.Needed, "libuser"); i%2 == 0 {
			program.Needed = append(program.Needed, "libextra")
		}
	}
	model := loader.New(files, loader.Options{})
	var group sync.WaitGroup
	for i := range size {
		group.Go(func() {
			if p, err := model.Load(fmt.Sprint("/app", i)); err != nil || len(p.Objects) < size || len(p.Unresolved) != i%2 {
				t.Errorf("program %d: %+v, %v", i, p, err)
			}
		})
	}
	group.Wait()
}

func BenchmarkProject(b *testing.B) {
	const size = 300
	files := project(b, size)
	for b.Loop() {
		model := loader.New(files, loader.Options{})
		for i := range size {
			if _, err := model.Load(fmt.Sprint("/app", i)); err != nil {
				b.Fatal(err)
			}
		}
	}
}

func TestIsHostDriver(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "libcuda.so.1 libcuda.so libnvidia-ml.so.1 libnvcuvid.so.1 libGLX_nvidia.so.0 libdxcore.so /lib/libnvoptix.so.1",
		false: "libcudart.so.12 libnvrtc.so.12 libnvJitLink.so.12 libcuda.a libnvidia-container.so.1 libGL.so.1 libcuda.software",
	} {
		for name := range strings.FieldsSeq(names) {
			if loader.IsHostDriver(name) != want {
				t.Errorf("IsHostDriver(%q) is %t", name, !want)
			}
		}
	}
}
