package link

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
	"linkgraph/linkcheck/internal/replay"
)

var unlistedSource = rule{&diag.Rule{
	Name:    "unlisted-source",
	Command: diag.Check,
	Summary: "The definition is in a source file that no target compiles.",
	Explanation: `A file under the source root appears to define the symbol, but no target lists it. It may be new, or
be left out by a condition or by a glob that has not run again, or be listed in a language that the
project does not enable, which CMake passes over in silence. The files of an external project
and of a nested build tree do not count.`,
}, diagnoseUnlisted}

const maxUnlisted = 20000

var sourceSuffixes = []string{".c", ".cc", ".cpp", ".cxx", ".c++", ".cu"}

func diagnoseUnlisted(p *pass, f *failure) *cause {
	if !f.LacksSymbol() || f.Symbol != "main" && len(p.Providers.Compiled()[f.Symbol]) > 0 {
		return nil
	}
	// Where an edit removed the definition, another platform's is not the one that is missed. But a unity
	// source loses it with the file that it included.
	former := formerDefiner(p, f)
	at := unlistedDefinition(p, f.Symbol, func(file string) bool {
		// Any example has a main.
		if f.Symbol == "main" && !compiledBefore(p, f.Home.Product, file) && (filepath.Dir(file) != f.Home.Target.Dir || len(p.editor.Naming(filepath.Base(file))) > 0 || !strings.Contains(filepath.Base(file), "main")) {
			return false
		}
		return externalProjectOf(p, file) == "" && (former == nil || p.Objects.FoundBefore(former, file[1:]) != "")
	})
	if at.line == 0 {
		return nil
	}
	return &cause{key: at.file, describe: func(g group) diagnostic { return describeUnlisted(p, g, at) }}
}

func describeUnlisted(p *pass, g group, at sourceLine) diagnostic {
	owner, shown := nearestOwner(p, at.file, g[0]), p.Plan.Relative(at.file)
	d := diagnostic{reason: shown + " is in no target", at: definitionOf(owner.Target), notes: []string{p.uses(g)}, places: p.related(at, "the definition")}
	if glob := staleGlob(p, at.file); glob != nil {
		d.reason, d.at = shown+" is newer than the last run of the glob that matches it", lookup.Blame{Stack: glob, Label: "runs only with CMake"}
		d.fixes = []fix{newFix("have the build run the glob again when files come or go", patch.WatchGlob{Stack: glob}), newFix("re-run CMake")}
		return d
	}
	for _, frame := range p.editor.Naming(filepath.Base(at.file)) {
		if _, condition := p.editor.Written(frame); condition != nil && len(d.related) < mostPlaces {
			d.related = append(d.related, relation{"a file of that name is listed under if(" + strings.Join(condition, " ") + ")", graph.Stack{frame}})
		}
	}
	d.fixes = p.addSource(g, at.file)
	if list := patch.ListOf(d.fixes[0].changes[0]); list != nil {
		d.at = lookup.Blame{Stack: list}
	}
	return d
}

// addSource returns the ways to compile a file for every link of a group.
func (p *pass) addSource(g group, file string) (fixes []fix) {
	shown, users := p.Plan.Relative(file), lists.Distinct(g, func(f *failure) string { return cmp.Or(p.unitOf(f), &build.Unit{}).Source })
	byHome := map[*replay.Link]*build.Product{}
	owners := lists.Distinct(g, func(f *failure) *build.Product {
		return memo.Get(&byHome, f.Home, func() *build.Product { return nearestOwner(p, file, f) })
	})
	siblings := p.editor.MadeTogether(owners[0].Target)
	if len(siblings) > 1 && !slices.ContainsFunc(siblings, func(t *graph.Target) bool { return !slices.Contains(owners, p.ProductOf(t)) }) {
		fixes = []fix{newFix("add "+shown+" to "+prose.List(names(siblings), 3)+" where they are made", patch.CompileInAll{Targets: siblings, Path: file})}
	}
	var own []fix
	for _, option := range p.editor.AddSource(patch.NewSource{Product: owners[0], Path: file, Users: users}) {
		own = append(own, newFix("add "+shown+" to "+option.Where, option.Change))
	}
	// A list that they share is better still.
	if patch.ListOf(own[0].changes[0]) != nil {
		return slices.Concat(own[:1], fixes, own[1:])
	}
	return append(fixes, own...)
}

// staleGlob returns the file(GLOB) that would find a file which has come since CMake ran, or nil.
func staleGlob(p *pass, file string) graph.Stack {
	configured, err := p.Store.Stat(filepath.Join(p.Plan.BuildDir, "CMakeFiles", "cmake.check_cache"))
	if info, _ := p.Store.Stat(file); err != nil || !cache.ChangedSince(info, configured.ModTime()) || len(p.editor.Naming(filepath.Base(file))) > 0 {
		return nil
	}
	for _, call := range p.Plan.Calls {
		args := strings.Split(strings.Join(call.Args, ";"), ";")
		if call.Stack[0].Command != "file" || len(args) < 3 || slices.Contains(args, "CONFIGURE_DEPENDS") {
			continue
		}
		for _, pattern := range args[2:] {
			pattern = filepath.Clean(fspath.Absolute(filepath.Dir(call.Stack[len(call.Stack)-1].File), pattern))
			named, _ := filepath.Match(filepath.Base(pattern), filepath.Base(file))
			placed, _ := filepath.Match(filepath.Dir(pattern), filepath.Dir(file))
			if named && (placed || args[0] == "GLOB_RECURSE" && fspath.Within(filepath.Dir(pattern), file)) {
				return call.Stack
			}
		}
	}
	return nil
}

// unlistedDefinition returns the likeliest accepted file that no target compiles and that seems to define a symbol.
// The line is 0 if there is none.
func unlistedDefinition(p *pass, symbol string, accept func(file string) bool) sourceLine {
	if p.definers == nil {
		p.definers, p.defined = map[string][]sourceLine{}, map[string]int{}
		pasted := p.pastedNames(unlistedSources(p))
		for _, symbol := range group(p.Failures).symbols() {
			for _, file := range unlistedSources(p) {
				if line := cmp.Or(p.Sources.DefinitionIn(file, symbol), pasted[file][cxxname.Base(symbol)]); line > 0 {
					p.definers[symbol] = append(p.definers[symbol], sourceLine{file, line})
					p.defined[file]++
				}
			}
		}
	}
	candidates := slices.DeleteFunc(slices.Clone(p.definers[symbol]), func(at sourceLine) bool { return !accept(at.file) })
	if len(candidates) < 2 {
		return cmp.Or(candidates...)
	}
	// Another platform's file defines the same names, but a branch that is not taken lists it.
	unlikely := func(file string) int {
		if slices.ContainsFunc(p.Plan.Products, func(product *build.Product) bool { return compiledBefore(p, product, file) }) {
			return -1
		}
		return min(len(p.editor.Naming(filepath.Base(file))), 1)
	}
	return slices.MinFunc(candidates, func(a, b sourceLine) int {
		return cmp.Or(unlikely(a.file)-unlikely(b.file), p.defined[b.file]-p.defined[a.file])
	})
}

// compiledBefore reports whether an earlier build left an object of the file among a product's.
func compiledBefore(p *pass, product *build.Product, file string) bool {
	relative, inside := fspath.Below(product.Target.Dir, file)
	if !inside || len(product.Units) == 0 {
		return false
	}
	folder, _, _ := strings.Cut(product.Units[0].Object, ".dir/")
	_, err := p.Store.Stat(folder + ".dir/" + relative + ".o")
	return err == nil
}

func unlistedSources(p *pass) []string {
	if p.unlisted != nil {
		return p.unlisted
	}
	listed := map[string]bool{}
	for _, product := range p.Plan.Products {
		for _, unit := range product.Units {
			listed[filepath.Clean(unit.Source)] = true
		}
	}
	p.unlisted = []string{}
	_ = filepath.WalkDir(p.Plan.SourceDir+"/", func(path string, entry fs.DirEntry, err error) error {
		switch path = filepath.Clean(path); {
		case err != nil || len(p.unlisted) == maxUnlisted:
		case entry.IsDir():
			_, absent := p.Store.Stat(filepath.Join(path, "CMakeCache.txt"))
			if path != p.Plan.SourceDir && (absent == nil || strings.HasPrefix(entry.Name(), ".") || entry.Name() == "CMakeFiles") {
				return filepath.SkipDir
			}
			_, _ = p.Store.Stat(path) // a new file here could change the finding
		case !listed[path] && slices.Contains(sourceSuffixes, strings.ToLower(filepath.Ext(path))):
			p.unlisted = append(p.unlisted, path)
		}
		return nil
	})
	return p.unlisted
}

// nearestOwner picks the target that had the file, or has its header, or else whose sources lie closest, preferring a library.
func nearestOwner(p *pass, file string, f *failure) *build.Product {
	candidates := p.Prerequisites(f.Home.Target)
	if at := slices.IndexFunc(candidates, func(product *build.Product) bool { return compiledBefore(p, product, file) }); at >= 0 {
		return candidates[at]
	}
	stem := func(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }
	for _, listed := range p.listedSources() {
		if product := p.ProductOf(listed.target); stem(listed.path) == stem(file) && slices.Contains(candidates, product) {
			return product
		}
	}
	best, longest := f.Home.Product, -1
	for _, product := range candidates {
		for _, unit := range product.Units {
			dir := filepath.Dir(unit.Source)
			if fspath.Within(dir, file) && (len(dir) > longest || len(dir) == longest && best.Target.Type == graph.Executable) {
				best, longest = product, len(dir)
			}
		}
	}
	return best
}
