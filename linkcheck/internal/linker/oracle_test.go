package linker_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"linkgraph/linkcheck/internal/driver"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lto"
	"linkgraph/linkcheck/internal/objects"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/toolchaintest"
)

var linkerDir = flag.String("linkers", "", "take ld.bfd, ld.gold, ld.lld and ld.mold from this `directory`, and skip those it lacks")

func TestMain(m *testing.M) { os.Exit(toolchaintest.Main(m)) }

var prober = driver.NewProber(os.Stat)

// choose returns the driver options that select a linker.
func choose(t *testing.T, compiler string, kind linker.Kind) []string {
	t.Helper()
	name, options := "ld."+string(kind), []string{"-fuse-ld=" + string(kind)}
	toolchaintest.Need(t, filepath.Join(*linkerDir, name))
	program, _ := exec.LookPath(filepath.Join(*linkerDir, name))
	switch isCross := strings.Contains(compiler, "-linux-"); {
	case isCross && (kind == linker.LLD || kind == linker.Mold): // they serve every CPU, but a cross GCC does not look in PATH
		dir := t.TempDir()
		if err := os.Symlink(program, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
		return append(options, "-B"+dir)
	case *linkerDir != "":
		return append(options, "-B"+*linkerDir)
	}
	return options
}

// files is the disk, with predictions in place of some of its files.
type files struct {
	*objfile.Store
	predicted map[string]objfile.File
}

func (f files) Locate(path string) (string, bool) {
	_, err := f.Stat(path)
	return f.Canonical(path), err == nil
}

func (f files) Open(path string) (objfile.File, error) {
	if file, ok := f.predicted[path]; ok {
		return file, nil
	}
	return f.Store.Open(path)
}

func (f files) ConfiguredDirs(root string) []string {
	var dirs []string
	paths, _ := filepath.Glob(root + "/etc/ld.so.conf.d/*.conf")
	for _, path := range paths {
		text, _ := f.Text(path)
		for line := range strings.Lines(text) {
			if strings.HasPrefix(line, "/") {
				dirs = append(dirs, strings.TrimSpace(line))
			}
		}
	}
	return dirs
}

// oracle holds the model against the real linker.
type oracle struct {
	t     *testing.T
	dir   toolchaintest.Dir
	store *objfile.Store
	// predicted holds the model's own idea of each library made so far.
	predicted   map[string]objfile.File
	unoptimised bool
	// optimises is set while the compiler may be asked what it keeps of bytecode.
	optimises bool
	launcher  []string
}

func newOracle(t *testing.T, dir toolchaintest.Dir) *oracle {
	o := &oracle{t: t, dir: dir.For(t), store: &objfile.Store{}, predicted: map[string]objfile.File{}}
	t.Cleanup(o.store.Close)
	return o
}

func (o *oracle) replay(command []string, predicted map[string]objfile.File) *linker.Link {
	o.t.Helper()
	expansion, err := prober.Expand(o.t.Context(), driver.Command{Dir: o.dir.Path, Launcher: o.launcher, Args: command}, "")
	if err != nil {
		o.t.Fatalf("%q: %v", command, err)
	}
	line := linker.ParseLine(expansion.Args, o.dir.Path)
	link, err := linker.Replay(line, linker.Setting{
		Rejected: prober.Rejected(o.t.Context(), expansion, line),
		Linker:   expansion.Linker, Files: files{o.store, predicted}, Getenv: expansion.Getenv,
		Unoptimised: func(*objfile.Object) bool { return o.unoptimised },
		Optimise: func(job *lto.Job) []*objfile.Object {
			if !o.optimises {
				return nil
			}
			compiler := objects.NewCompiler(objects.Limits{Mode: objects.All})
			defer compiler.Close()
			return compiler.Optimise(o.t.Context(), expansion.Optimiser(o.t.Context(), job.LLVM), job)
		},
	})
	if err != nil {
		o.t.Fatalf("%q: %v", command, err)
	}
	return link
}

// trial is one link, done for real and replayed.
type trial struct {
	linked  bool
	printed string
	link    *linker.Link
	// fault names the kind of disagreement, and is empty if there is none.
	fault, detail string
}

// try replays the link over the real libraries, and then over the predicted ones.
func (o *oracle) try(command []string, output string) trial {
	o.t.Helper()
	command = slices.Concat(command, []string{"-o", output})
	var result trial
	result.printed, result.linked = o.dir.Try(slices.Concat(o.launcher, command)...)
	var actual *objfile.Module
	if result.linked {
		file, err := objfile.Parse(output, o.dir.Read(output), nil)
		if err != nil {
			o.t.Fatalf("%q: %v", command, err)
		}
		actual, _ = file.(*objfile.Module)
	}
	result.link = o.replay(command, nil)
	if result.fault, result.detail = compare(result.link, actual); result.fault == "" && len(o.predicted) > 0 {
		result.link = o.replay(command, o.predicted)
		if result.fault, result.detail = compare(result.link, actual); result.fault != "" {
			result.fault += " over predicted libraries"
		}
	}
	if result.fault == "" && doubtsOptimiser(result.link) {
		o.optimises = true
		result.link, o.optimises = o.replay(command, nil), false
		if result.fault, result.detail = compare(result.link, actual); result.fault != "" {
			result.fault += " after optimising"
		}
	}
	return result
}

func doubtsOptimiser(link *linker.Link) bool {
	return slices.ContainsFunc(link.Problems, func(p linker.Problem) bool { return p.Doubt == linker.OptimiserDoubt }) ||
		slices.ContainsFunc(link.Output.Imports(), func(s objfile.Symbol) bool { return s.Doubtful })
}

func isCertain(p linker.Problem) bool { return p.Doubt == "" }

// compare takes nil for a link that failed.
func compare(link *linker.Link, actual *objfile.Module) (fault, detail string) {
	if actual == nil {
		if len(link.Problems)+len(link.Unmodelled) == 0 {
			return "missed failure", ""
		}
		return "", ""
	}
	if at := slices.IndexFunc(link.Problems, isCertain); at >= 0 {
		p := link.Problems[at]
		return "false error", fmt.Sprintf("kind %d: %s %s %s", p.Kind, p.Symbol, p.Name, p.Detail)
	}
	if len(link.Unmodelled) > 0 {
		return "", ""
	}
	return compareOutputs(link, actual)
}

func compareOutputs(link *linker.Link, actual *objfile.Module) (fault, detail string) {
	predicted := link.Output
	// What the optimiser keeps of bytecode cannot be known, so there the prediction is an upper bound.
	optimised := slices.ContainsFunc(slices.Collect(link.References()), func(r linker.Reference) bool {
		return r.User.Object != nil && r.User.Object.IR != objfile.NoIR
	})
	for _, part := range []struct {
		name         string
		model, truth []string
		bound        bool
	}{
		{"header", header(predicted), header(actual), false},
		{"NEEDED", numbered(predicted.Needed, !optimised), numbered(actual.Needed, !optimised), optimised},
		{"exports", exports(predicted, link), exports(actual, link), false},
		{"imports", imports(predicted, actual), imports(actual, predicted), false},
	} {
		extra, missing := without(part.model, part.truth), without(part.truth, part.model)
		if len(missing) > 0 || len(extra) > 0 && !part.bound {
			return "wrong " + part.name, fmt.Sprintf("only predicted %q, only real %q", extra, missing)
		}
	}
	return "", ""
}

func without(list, other []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(entry string) bool { return slices.Contains(other, entry) })
}

func numbered(list []string, ordered bool) []string {
	list = slices.Clone(list)
	for i := range list {
		if ordered {
			list[i] = fmt.Sprint(i, ":", list[i])
		}
	}
	return list
}

func header(s *objfile.Module) []string {
	versions := s.Versions
	if s.Program { // no file can name a program's versions in DT_VERNEED
		versions = nil
	}
	return []string{
		"arch " + s.Arch.String(), "soname " + s.SONAME, "interpreter " + s.Interpreter, fmt.Sprint("program ", s.Program),
		fmt.Sprint("rpath ", distinct(s.RPath)), fmt.Sprint("runpath ", distinct(s.RunPath)), fmt.Sprint("versions ", versions),
	}
}

// distinct drops repeats from a search path, as most linkers do. They cannot change a search.
func distinct(dirs []string) []string {
	var kept []string
	for _, dir := range dirs {
		if !slices.Contains(kept, dir) {
			kept = append(kept, dir)
		}
	}
	return kept
}

func spell(s objfile.Symbol) string {
	switch {
	case s.Version == "":
		return s.Name
	case s.NonDefault || s.Kind == objfile.Undefined:
		return s.Name + "@" + s.Version
	}
	return s.Name + "@@" + s.Version
}

// Some linkers export marks that they or the compiler define. None is ever taken from a library.
var linkerMarks = strings.Fields("_end end _edata edata _etext etext __etext __bss_start __bss_start__ __bss_end__ _bss_end__ __end__ __executable_start __gnu_lto_slim")

func importOf(s *objfile.Module, name string) *objfile.Symbol {
	if at := slices.IndexFunc(s.Imports(), func(imported objfile.Symbol) bool { return imported.Name == name }); at >= 0 {
		return &s.Imports()[at]
	}
	return nil
}

func exports(s *objfile.Module, link *linker.Link) []string {
	var list []string
	mayGo := map[string]bool{}
	for export := range link.Output.Exports() {
		mayGo[export.Name] = export.Doubtful
	}
	for export := range s.Exports() {
		switch {
		case slices.Contains(linkerMarks, export.Name), mayGo[export.Name]:
		case !s.Program:
			list = append(list, spell(export))
		case importOf(s, export.Name) != nil: // a variable copied from a library counts as an import
		case !hasSymver(link, export.Name):
			list = append(list, export.Name)
		}
	}
	return list
}

// What becomes of a .symver definition in a program differs in every linker, and is not modelled.
func hasSymver(link *linker.Link, name string) bool {
	return slices.ContainsFunc(link.Inputs, func(in *linker.Input) bool {
		definer, _ := in.File.(*objfile.Object)
		if archive, ok := in.File.(*objfile.Archive); ok {
			definer = archive.Definer(name)
		}
		return definer != nil && definer.Definition(name) != nil && definer.Definition(name).Version != ""
	})
}

func imports(s, other *objfile.Module) []string {
	var list []string
	for _, imported := range s.Imports() {
		if twin := importOf(other, imported.Name); imported.Doubtful || twin != nil && twin.Doubtful {
			continue
		}
		// Nothing links against a program, so only the imports that can stop it from starting count.
		if s.Program && (imported.Weak || !s.Binds(&imported)) {
			continue
		}
		// Linkers differ in which of these calls they rewrite. The loader itself defines the function, so it cannot be missing.
		if s.Program && imported.Name == "__tls_get_addr" {
			continue
		}
		imported.Kind = objfile.Undefined
		entry := spell(imported)
		if imported.Weak {
			entry += " weak"
		}
		if !s.Binds(&imported) {
			entry += " unused"
		}
		list = append(list, entry)
	}
	return list
}
