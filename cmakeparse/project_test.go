package cmakeparse_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"linkgraph/cmakeparse"
	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/testdata/tooltest"
)

const (
	ninja       = "Ninja"
	multiConfig = "Ninja Multi-Config"
	makefiles   = "Unix Makefiles"
)

const header = "cmake_minimum_required(VERSION 3.16)\nproject(p C)\n"

// project is a source folder and its build tree.
type project struct {
	*testing.T
	cmake, generator string
	source, build    string
	// runs counts the times that Load said it would run CMake.
	runs int
}

// each runs test with every generator given, with the cmake on PATH and with those that
// LINKGRAPH_TEST_CMAKE lists, separated by colons.
func each(t *testing.T, test func(*project), generators ...string) {
	tooltest.Need(t, "cmake", "ninja", "make", "cc")
	t.Parallel()
	for i, cmake := range append([]string{"cmake"}, filepath.SplitList(os.Getenv("LINKGRAPH_TEST_CMAKE"))...) {
		for _, generator := range generators {
			t.Run(fmt.Sprintf("cmake%d/%s", i, generator), func(t *testing.T) {
				t.Parallel()
				root, err := filepath.EvalSymlinks(t.TempDir())
				must(t, err)
				p := &project{T: t, cmake: cmake, generator: generator, source: root + "/src", build: root + "/build"}
				if generator == multiConfig {
					p.needs("3.17")
				}
				test(p)
			})
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func (p *project) run(args ...string) string {
	p.Helper()
	tooltest.Need(p, p.cmake)
	out, err := exec.CommandContext(p.Context(), p.cmake, args...).CombinedOutput()
	if err != nil {
		p.Fatalf("%s %q: %v\n%s", p.cmake, args, err, out)
	}
	return string(out)
}

func (p *project) atLeast(version string) bool {
	return build.CompareVersions(strings.Fields(p.run("--version"))[2], version) >= 0
}

func (p *project) needs(version string) {
	if !p.atLeast(version) {
		p.Skip("needs CMake " + version)
	}
}

func writeFile(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

func (p *project) read(path string) string {
	p.Helper()
	data, err := os.ReadFile(path)
	must(p, err)
	return string(data)
}

func (p *project) write(name, text string) { writeFile(p, filepath.Join(p.source, name), text) }

// edit adds to CMakeLists.txt. File times advance in ticks, so it waits for the next one.
func (p *project) edit(text string) {
	path := filepath.Join(p.source, "CMakeLists.txt")
	text = p.read(path) + text + "\n"
	var first time.Time
	for {
		writeFile(p, path, text)
		info, err := os.Stat(path)
		must(p, err)
		if first.IsZero() {
			first = info.ModTime()
		} else if info.ModTime().After(first) {
			return
		}
	}
}

// start writes a project with lib.c, lib.h and main.c, and configures it.
func (p *project) start(lists string, flags ...string) {
	p.Helper()
	p.write("counter.txt", filepath.Join(p.TempDir(), "runs"))
	p.write("lib.h", "int f(void);\n")
	p.write("lib.c", "int f(void) { return 0; }\n")
	p.write("main.c", "#include \"lib.h\"\nint main(void) { return f(); }\n")
	p.write("CMakeLists.txt", header+lists+"\n")
	p.configure(flags...)
}

func (p *project) configure(flags ...string) {
	p.Helper()
	p.run(append([]string{"-S", p.source, "-B", p.build, "-G", p.generator}, flags...)...)
}

// make builds the tree and reports whether that compiled or linked anything.
func (p *project) make() bool {
	p.Helper()
	out := p.run("--build", p.build)
	return strings.Contains(out, "Building C") || strings.Contains(out, "Linking C")
}

func (p *project) try(options cmakeparse.Options) (*cmakeparse.Tree, error) {
	options.BuildDir, options.Notify = p.build, func(string) { p.runs++ }
	return cmakeparse.Load(p.Context(), options)
}

func (p *project) loadWith(options cmakeparse.Options) *cmakeparse.Tree {
	p.Helper()
	tree, err := p.try(options)
	must(p, err)
	return tree
}

func (p *project) load() *cmakeparse.Tree {
	p.Helper()
	return p.loadWith(cmakeparse.Options{})
}

var noConfigure = cmakeparse.Options{NoConfigure: true}

func (p *project) refuses(options cmakeparse.Options, cause string) {
	p.Helper()
	if tree, err := p.try(options); tree != nil || err == nil || !strings.Contains(err.Error(), cause) {
		p.Errorf("got error %v, want one that says %q", err, cause)
	}
}

func (p *project) product(tree *cmakeparse.Tree, name string) *cmakeparse.Product {
	p.Helper()
	for _, product := range tree.Products {
		if product.Target == tree.Graph.Find(name) {
			equal(p, name+" is unreadable", product.Unreadable, "")
			return product
		}
	}
	p.Fatalf("no product %s", name)
	return nil
}

// edges spells the edges that leave a target.
func edges(tree *cmakeparse.Tree, name string) string {
	target := tree.Graph.Find(name)
	if target == nil {
		return "no such target"
	}
	var spelled []string
	for _, e := range tree.Graph.From(target) {
		text := string(e.Visibility) + " " + e.To.Name
		for _, flag := range []struct {
			set  bool
			name string
		}{
			{e.LinkOnly, "link-only"}, {e.Objects, "objects"}, {e.Conditional, "conditional"},
			{e.Sealed && e.From.Type == graph.StaticLibrary, "sealed"},
		} {
			if flag.set {
				text += " " + flag.name
			}
		}
		spelled = append(spelled, text)
	}
	return strings.Join(spelled, ", ")
}

const libraryAndProgram = `add_library(lib SHARED lib.c)
add_executable(app main.c)
target_link_libraries(app PRIVATE lib)`
