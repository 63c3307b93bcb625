// Package plantest makes a plan by hand, with tiny ELF files and a fake driver, so that the replay and
// what is built on it can be tested with no compiler and no CMake.
package plantest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/driver"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/replay"
)

// Project is a tree in which everything is compiled and nothing is linked.
type Project struct {
	Plan    *build.Plan
	History *History

	t        testing.TB
	listfile []string
	// clock gives each file a later time than the one before.
	clock time.Time
}

// New writes a project. The sources of a target net are net.c, net1.c and so on. Each includes net/net.h.
func New(t testing.TB, targets ...Target) *Project {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	history := &History{Makers: map[*build.Unit]build.Maker{}, Included: map[*build.Unit][]string{}}
	p := &Project{t: t, History: history, clock: time.Now().Add(-time.Hour)}
	p.Plan = &build.Plan{SourceDir: dir, BuildDir: dir + "/build", CMakeVersion: "3.25.0", Graph: graph.New(), History: history}
	p.call("project", "example", "C")
	for _, target := range targets {
		if target.file != "" {
			p.addPrebuilt(target)
		} else {
			p.addProduct(target)
		}
	}
	for _, target := range targets {
		p.addEdges(target)
	}
	for _, target := range targets {
		if target.kind.IsLinked() {
			p.addLinkCommand(target)
		}
	}
	p.Write("CMakeLists.txt", strings.Join(p.listfile, ""))
	return p
}

// Write makes a file that is newer than all others. A relative path starts at the source folder.
func (p *Project) Write(path, text string) string {
	p.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.Plan.SourceDir, path)
	}
	p.clock = p.clock.Add(time.Second)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644), os.Chtimes(path, p.clock, p.clock)); err != nil {
		p.t.Fatal(err)
	}
	return path
}

// Product returns nil for a target that is not built.
func (p *Project) Product(name string) *build.Product {
	for _, product := range p.Plan.Products {
		if product.Target.Name == name {
			return product
		}
	}
	return nil
}

// call adds a command to the listfile and to the trace.
func (p *Project) call(command string, args ...string) graph.Stack {
	p.listfile = append(p.listfile, command+"("+strings.Join(args, " ")+")\n")
	stack := graph.Stack{{File: p.Plan.SourceDir + "/CMakeLists.txt", Line: len(p.listfile), Command: command}}
	p.Plan.Calls = append(p.Plan.Calls, build.Call{Args: args, Stack: stack})
	return stack
}

func (p *Project) addPrebuilt(t Target) {
	kind, data := graph.SharedLibrary, sharedFile(t.name, t.objects[0])
	if strings.HasSuffix(t.file, ".a") {
		kind, data = graph.StaticLibrary, archiveFile(t.objects[0], !t.noIndex)
	}
	path := p.Write(t.file, string(data))
	if t.imported {
		defined := p.call("add_library", t.name, strings.TrimSuffix(string(kind), "_LIBRARY"), "IMPORTED")
		p.Plan.Graph.AddTarget(&graph.Target{Name: t.name, Type: kind, Imported: true, File: path, Dir: p.Plan.SourceDir, Defined: defined})
	}
}

var fileNames = map[graph.Type]string{graph.Executable: "%s", graph.StaticLibrary: "lib%s.a", graph.SharedLibrary: "lib%s.so"}

func (p *Project) addProduct(t Target) {
	product := &build.Product{Target: &graph.Target{Name: t.name, Type: t.kind, Dir: p.Plan.SourceDir}}
	command, args := "add_library", []string{t.name, strings.TrimSuffix(string(t.kind), "_LIBRARY")}
	if t.kind == graph.Executable {
		command, args = "add_executable", args[:1]
	}
	if pattern, ok := fileNames[t.kind]; ok {
		product.Output = filepath.Join(p.Plan.BuildDir, fmt.Sprintf(pattern, t.name))
	}
	header := p.Write(t.name+"/"+t.name+".h", "")
	for i, description := range t.objects {
		name := t.name + strings.TrimPrefix(fmt.Sprint(i), "0") + ".c"
		unit := &build.Unit{Source: p.Write(name, ""), Language: "C", Flags: t.flags}
		unit.Object = p.Write("build/objects/"+name+".o", string(objectFile(description)))
		p.History.Makers[unit], p.History.Included[unit] = build.SameCommand, []string{unit.Source, header}
		product.Units, args = append(product.Units, unit), append(args, name)
		if t.kind == graph.StaticLibrary {
			product.Members = append(product.Members, unit.Object)
		}
	}
	product.Target.File, product.Target.Defined = product.Output, p.call(command, args...)
	if len(t.flags) > 0 {
		p.call("target_compile_options", append([]string{t.name, "PRIVATE"}, t.flags...)...)
	}
	p.Plan.Graph.AddTarget(product.Target)
	p.Plan.Products = append(p.Plan.Products, product)
}

func (p *Project) addEdges(t Target) {
	for _, link := range t.links {
		visibility, item, ok := strings.Cut(link, " ")
		if !ok {
			visibility, item = "PRIVATE", link
		}
		if p.Plan.Graph.Find(item) == nil {
			p.Plan.Graph.AddTarget(&graph.Target{Name: item, Type: graph.RawName})
		}
		p.Plan.Graph.AddEdge(&graph.Edge{
			From: p.Plan.Graph.Find(t.name), To: p.Plan.Graph.Find(item), Item: item,
			Visibility: graph.Visibility(visibility), Stack: p.call("target_link_libraries", t.name, visibility, item),
		})
	}
}

// addLinkCommand orders the line much as CMake does, but repeats a library for each path to it.
func (p *Project) addLinkCommand(t Target) {
	product := p.Product(t.name)
	args := []string{"cc", "-o", product.Output, "-rpath", p.Plan.BuildDir}
	if t.kind == graph.SharedLibrary {
		args = append(args, "-shared", "-soname", filepath.Base(product.Output))
	}
	for _, option := range t.options {
		option = strings.ReplaceAll(option, "$SRC", p.Plan.SourceDir)
		p.call("target_link_options", t.name, "PRIVATE", option)
		args = append(args, option)
	}
	addObjects := func(of *build.Product) {
		for _, unit := range of.Units {
			args = append(args, unit.Object)
		}
	}
	addObjects(product)
	var addLibraries func(path ...*graph.Target)
	addLibraries = func(path ...*graph.Target) {
		direct := len(path) == 1
		for _, edge := range p.Plan.Graph.From(path[len(path)-1]) {
			switch {
			case direct && !edge.Own() || !direct && !edge.Propagates() || slices.Contains(path, edge.To):
				continue
			case edge.To.Type == graph.RawName:
				args = append(args, "-l"+edge.Item)
			case edge.To.Type != graph.ObjectLibrary:
				args = append(args, edge.To.File)
			case direct:
				addObjects(p.Product(edge.To.Name))
			}
			addLibraries(append(slices.Clip(path), edge.To)...)
		}
	}
	addLibraries(product.Target)
	product.Link = &build.Command{Dir: p.Plan.BuildDir, Args: args}
}

// Replay runs the plan by the rules of a linker. Empty means GNU ld.
func (p *Project) Replay(kind linker.Kind) (*replay.Result, error) {
	store := &objfile.Store{}
	p.t.Cleanup(store.Close)
	return replay.Run(p.t.Context(), p.Plan, store, replay.Options{Linker: kind, Driver: fakeDriver{}})
}

// Editor makes patches to the project's listfile.
func (p *Project) Editor() *patch.Editor {
	return patch.NewEditor(p.Plan, func(path string) (string, error) {
		text, err := os.ReadFile(path)
		return string(text), err
	})
}

// History is a build tool's record, for a test to alter.
type History struct {
	Makers   map[*build.Unit]build.Maker
	Included map[*build.Unit][]string
}

// CompiledBy answers from Makers.
func (h *History) CompiledBy(unit *build.Unit) build.Maker { return h.Makers[unit] }

// LinkedAsPlanned is false, since nothing is linked.
func (h *History) LinkedAsPlanned(*build.Product) bool { return false }

// Generated knows of no custom command.
func (h *History) Generated(string) (build.Generation, bool) { return build.Generation{}, false }

// Watched is empty, since no record is on disk.
func (h *History) Watched() []string { return nil }

// Headers answers from Included.
func (h *History) Headers(unit *build.Unit) ([]string, bool) {
	headers, ok := h.Included[unit]
	return headers, ok
}

// fakeDriver passes on all its arguments but HIP's, and adds no start file or runtime. Its linkers
// reject the unknown options that begin with --no-such.
type fakeDriver struct{}

var versions = map[linker.Kind]linker.Version{linker.BFD: {2, 40}, linker.Gold: {1, 16}, linker.LLD: {14, 0}, linker.Mold: {1, 10}}

func (fakeDriver) Expand(_ context.Context, command driver.Command, kind linker.Kind) (*driver.Expansion, error) {
	if kind == "" {
		kind = linker.BFD
	}
	id := &linker.Identity{Kind: kind, Version: versions[kind]}
	args := slices.DeleteFunc(slices.Clone(command.Args[1:]), func(arg string) bool { return arg == "--hip-link" || strings.HasSuffix(arg, "gpu-rdc") })
	return &driver.Expansion{Args: args, Linker: id, Getenv: func(string) string { return "" }}, nil
}

func (fakeDriver) Rejected(_ context.Context, _ *driver.Expansion, line *linker.Line) (rejected []string) {
	for _, option := range line.Doubtful {
		if strings.HasPrefix(option.Spelled, "--no-such") {
			rejected = append(rejected, option.Spelled)
		}
	}
	return rejected
}

func (fakeDriver) Volatile() bool { return false }

var errNoCompiler = errors.New("the project has no compile commands")

// Command fails, so that no test runs a compiler.
func (h *History) Command(*build.Unit) (*build.Command, error) { return nil, errNoCompiler }

// LastCommand fails as Command does.
func (h *History) LastCommand(*build.Unit) (*build.Command, error) { return nil, errNoCompiler }

// Listed is true of every unit.
func (h *History) Listed(*build.Unit) bool { return true }

// Excluded holds for no product.
func (h *History) Excluded(*build.Product) bool { return false }
