package linkcheck_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"linkgraph/cmakeparse"
	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
	"linkgraph/testdata/tooltest"
)

func TestMain(m *testing.M) {
	cache, err := os.MkdirTemp("", "linkgraph-cache-")
	if err != nil {
		panic(err)
	}
	_ = os.Setenv("XDG_CACHE_HOME", cache)
	code := m.Run()
	_ = os.RemoveAll(cache)
	os.Exit(code)
}

const preamble = "cmake_minimum_required(VERSION 3.16)\nproject(p C)\n"

// project is a CMake project on disk, with its build tree inside it as most people have it.
type project struct {
	t           *testing.T
	source, out string
}

func newProject(t *testing.T, files map[string]string) *project {
	t.Helper()
	t.Parallel()
	return newSerialProject(t, files)
}

// newSerialProject is for a test that changes the environment.
func newSerialProject(t *testing.T, files map[string]string) *project {
	t.Helper()
	tooltest.Need(t, "cmake", "ninja", "cc")
	p := &project{t: t, source: filepath.Join(t.TempDir(), "my projé")}
	p.out = filepath.Join(p.source, "build")
	for name, text := range files {
		p.write(name, text)
	}
	if _, ok := files["setup.sh"]; ok {
		p.must("sh", "-e", "setup.sh")
	}
	p.must("cmake", "-B", p.out, "-G", "Ninja")
	return p
}

func (p *project) write(name, text string) {
	p.t.Helper()
	path := filepath.Join(p.source, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		p.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		p.t.Fatal(err)
	}
}

func (p *project) read(name string) string {
	p.t.Helper()
	data, err := os.ReadFile(filepath.Join(p.source, name))
	if err != nil {
		p.t.Fatal(err)
	}
	return string(data)
}

func (p *project) must(program string, args ...string) {
	p.t.Helper()
	command := exec.CommandContext(p.t.Context(), program, args...)
	command.Dir, command.Env = p.source, append(os.Environ(), "LD_BIND_NOW=1")
	output, err := command.CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s %q: %v\n%s", program, args, err, output)
	}
}

func (p *project) load() *cmakeparse.Tree {
	p.t.Helper()
	tree, err := cmakeparse.Load(p.t.Context(), cmakeparse.Options{BuildDir: p.out})
	if err != nil {
		p.t.Fatal(err)
	}
	return tree
}

// compile makes the objects and links nothing.
func (p *project) compile() *cmakeparse.Tree {
	p.t.Helper()
	tree, args := p.load(), []string{"-C", p.out}
	for _, product := range tree.Products {
		for _, unit := range product.Units {
			args = append(args, strings.TrimPrefix(unit.Object, p.out+"/"))
		}
	}
	p.must("ninja", args...)
	return tree
}

func (p *project) buildAndRun() {
	p.t.Helper()
	p.must("ninja", "-C", p.out)
	p.must(filepath.Join(p.out, "app"))
}

// wantSeverities checks the project, and expects one finding of each severity given.
func (p *project) wantSeverities(want ...finding.Severity) {
	p.t.Helper()
	report, err := linkcheck.Check(p.t.Context(), p.load(), linkcheck.Options{})
	if err != nil {
		p.t.Fatal(err)
	}
	if !slices.EqualFunc(report.Findings, want, func(found finding.Finding, severity finding.Severity) bool { return found.Severity == severity }) {
		p.t.Errorf("got %+v, want %v", report.Findings, want)
	}
}

// snapshot returns the text of every file of the project and its build tree.
func (p *project) snapshot() map[string]string {
	p.t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(p.source, func(path string, entry fs.DirEntry, err error) error {
		if name := strings.TrimPrefix(path, p.source+"/"); err == nil && entry.Type().IsRegular() {
			files[name] = p.read(name)
		}
		return err
	})
	if err != nil {
		p.t.Fatal(err)
	}
	return files
}

// function returns C source for a function that refers to others without calling them.
func function(name string, uses ...string) string {
	text, sum := "", "0"
	for _, used := range uses {
		text, sum = text+"int "+used+"(int);\n", sum+" + "+used+"(n)"
	}
	return text + "int " + name + "(int n) { return n > 9 ? " + sum + " : 0; }\n"
}
