package loader_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/toolchaintest"
)

// disk is this machine's files, or those under root, with predicted ones laid over them.
type disk struct {
	store     *objfile.Store
	root      string
	predicted map[string]objfile.File
}

func newDisk(t testing.TB, root string) disk {
	d := disk{store: &objfile.Store{}, root: root, predicted: map[string]objfile.File{}}
	t.Cleanup(d.store.Close)
	return d
}

func (d disk) Open(path string) (objfile.File, error) {
	if file, ok := d.predicted[path]; ok {
		return file, nil
	}
	return d.store.Open(d.root + path)
}

func (d disk) RealPath(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(d.root + path)
	return strings.TrimPrefix(resolved, d.root), err
}

func (d disk) ReadFile(path string) ([]byte, error) { return os.ReadFile(d.root + path) }

func (d disk) List(dir string) []string {
	entries, _ := os.ReadDir(d.root + dir)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// file describes a library, or a program if its path ends in "app". Lists are separated by spaces.
type file struct {
	path string
	// soname is the base of the path if empty, and absent if "-".
	soname         string
	needs          string
	rpath, runpath string
	// defines holds name, name@V and name@@V. Versions are numbered in order of appearance.
	defines string
	// uses holds name, name? for a weak one, and name@V for a version of the first library in needs.
	uses  string
	flags string
	// text or a link target makes something other than an ELF file.
	text, link string
	// foreign marks it as built for another CPU.
	foreign bool
}

// layout is a directory of files for one loader.
type layout struct {
	toolchaintest.Dir
	t           *testing.T
	musl        bool
	interpreter string
}

func newLayout(t *testing.T, compiler string) layout {
	t.Helper()
	l := layout{Dir: toolchaintest.NewDir(t), t: t, musl: compiler == "musl-gcc"}
	l.NeedLink(compiler)
	l.interpreter = l.shared("probe").Interpreter
	if !l.musl && strings.Contains(l.interpreter, "musl") {
		t.Skip("gcc does not link with glibc here")
	}
	return l
}

// fresh returns an empty layout for the same loader.
func (l layout) fresh(t *testing.T) layout {
	l.Dir, l.t = toolchaintest.NewDir(t), t
	return l
}

func (l layout) shared(path string) *objfile.Module {
	l.t.Helper()
	parsed, err := objfile.Parse(path, l.Read(path), nil)
	shared, ok := parsed.(*objfile.Module)
	if !ok {
		l.t.Fatalf("%s: %v", path, err)
	}
	return shared
}

func (l layout) must(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l layout) build(files ...file) {
	l.t.Helper()
	for _, f := range files {
		l.Write(f.path, f.text)
		if f.link != "" {
			l.must(os.Remove(l.Join(f.path)))
			l.must(os.Symlink(f.link, l.Join(f.path)))
		} else if f.text == "" {
			l.link(f)
		}
	}
}

func (l layout) link(f file) {
	l.t.Helper()
	args := append([]string{"ld", "-o", f.path, "scratch.o", "--no-as-needed", "--unresolved-symbols=ignore-all"}, strings.Fields(f.flags)...)
	for i, name := range strings.Fields(f.needs) {
		stub := file{path: fmt.Sprintf("stub%d", i), soname: name}
		for use := range strings.FieldsSeq(f.uses) {
			if i == 0 && !strings.HasSuffix(use, "?") {
				stub.defines += " " + strings.Replace(use, "@", "@@", 1)
			}
		}
		l.link(stub)
		args = append(args, stub.path)
	}
	switch {
	case strings.HasSuffix(f.path, "app"):
		args = append(args, "-pie", "-e0", "-E", "--dynamic-linker", l.interpreter)
	case f.soname == "-":
		args = append(args, "-shared")
	case f.soname == "":
		args = append(args, "-shared", "-soname", filepath.Base(f.path))
	default:
		args = append(args, "-shared", "-soname", f.soname)
	}
	if f.rpath != "" {
		args = append(args, "--disable-new-dtags", "-rpath", f.rpath)
	} else if f.runpath != "" {
		args = append(args, "--enable-new-dtags", "-rpath", f.runpath)
	}
	source, script := f.assembly()
	if script != "" {
		args = append(args, "--version-script", l.Write("scratch.map", script))
	}
	l.Run("as", "-o", "scratch.o", l.Write("scratch.s", source))
	l.Run(args...)
	if f.foreign {
		data := l.Read(f.path)
		data[18], data[19] = 2, 2 // e_machine
		l.Write(f.path, string(data))
	}
}

// assembly holds only data, so that it assembles for every CPU.
func (f file) assembly() (source, versionScript string) {
	source = ".data\n.dc.a 0\n"
	for i, definition := range strings.Fields(f.defines) {
		label := definition
		if at := strings.LastIndex(definition, "@"); at >= 0 {
			label = fmt.Sprint("versioned", i)
			source += fmt.Sprintf(".symver %s, %s\n", label, definition)
			if node := definition[at+1:] + " {};\n"; !strings.Contains(versionScript, node) {
				versionScript += node
			}
		}
		source += fmt.Sprintf(".globl %[1]s\n.type %[1]s, %%object\n.size %[1]s, 4\n%[1]s: .dc.a 0\n", label)
	}
	for use := range strings.FieldsSeq(f.uses) {
		name, _, _ := strings.Cut(use, "@")
		name, weak := strings.CutSuffix(name, "?")
		if weak {
			source += ".weak " + name + "\n"
		}
		source += ".dc.a " + name + "\n"
	}
	return source, versionScript
}

func (l layout) load(fs disk, path string, options loader.Options) *loader.Process {
	l.t.Helper()
	process, err := loader.New(fs, options).Load(path)
	l.must(err)
	return process
}

// describe lists what won and by which rule, then what failed.
func (l layout) describe(p *loader.Process) string {
	var parts []string
	for _, object := range p.Objects[1:] {
		if object.Found.Rule != loader.Interpreter {
			parts = append(parts, filepath.Clean(object.Path)+" by "+string(object.Found.Rule))
		}
	}
	for _, missing := range p.Missing {
		parts = append(parts, strings.TrimSuffix("missing "+missing.Name+": "+missing.Fatal, ": "))
	}
	for _, v := range p.Versions {
		parts = append(parts, fmt.Sprint("no ", v.Version, " for ", slices.Sorted(slices.Values(v.Symbols))))
	}
	for _, unresolved := range p.Unresolved {
		parts = append(parts, "undefined "+unresolved.Symbol.Name)
	}
	return strings.ReplaceAll(strings.Join(parts, ", "), l.Path+"/", "")
}
