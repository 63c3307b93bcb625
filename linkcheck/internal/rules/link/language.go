package link

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/patch"
)

// unbuiltSource is a file that a target lists and does not compile, such as a header.
type unbuiltSource struct {
	target *graph.Target
	path   string
	at     lookup.Blame
	// words is nil until the file is read.
	words map[string]bool
}

func (p *pass) listedSources() []unbuiltSource {
	if p.unbuilt != nil {
		return p.unbuilt
	}
	p.unbuilt = []unbuiltSource{}
	compiled := map[string]bool{}
	for _, product := range p.Plan.Products {
		for _, unit := range product.Units {
			compiled[filepath.Clean(unit.Source)] = true
		}
	}
	for _, call := range p.Plan.Calls {
		if !slices.Contains([]string{"add_library", "add_executable", "target_sources"}, call.Stack[0].Command) {
			continue
		}
		target, dir := p.Plan.Graph.Find(call.Args[0]), filepath.Dir(call.Stack[len(call.Stack)-1].File)
		for name := range strings.SplitSeq(strings.Join(call.Args[1:], ";"), ";") {
			if path := filepath.Clean(fspath.Absolute(dir, name)); target != nil && filepath.Ext(name) != "" && !compiled[path] {
				p.unbuilt = append(p.unbuilt, unbuiltSource{target: target, path: path, at: lookup.Blame{Stack: call.Stack, Item: name, Label: "is not compiled"}})
			}
		}
	}
	return p.unbuilt
}

var languageOf = map[string]string{
	".s": "ASM", ".asm": "ASM_NASM", ".nasm": "ASM_NASM", ".c": "C", ".cc": "CXX", ".cpp": "CXX", ".cxx": "CXX", ".cu": "CUDA", ".hip": "HIP",
	".f": "Fortran", ".f90": "Fortran", ".f95": "Fortran", ".f03": "Fortran", ".for": "Fortran",
}

var identifier = memo.Regexp(`[A-Za-z_]\w*`)

// diagnoseLanguage finds the definition in a listed file that CMake has no compiler for.
func diagnoseLanguage(p *pass, f *failure) *cause {
	if !f.LacksSymbol() || len(p.Providers.Compiled()[f.Symbol]) > 0 {
		return nil
	}
	for i := range p.listedSources() {
		source := &p.unbuilt[i]
		language := languageOf[strings.ToLower(filepath.Ext(source.path))]
		if language == "" || p.compilesIn(source.target, language) || !p.seemsToDefine(source, language, f.Symbol) {
			continue
		}
		return &cause{key: keyOf(language), describe: func(g group) diagnostic {
			return diagnostic{
				reason: p.Plan.Relative(source.path) + " is not compiled, since " + language + " is not enabled", at: source.at,
				notes: []string{p.uses(g), "CMake takes a source in a language that is not enabled for a file to show in an IDE."},
				fixes: []fix{newFix("enable "+language, patch.EnableLanguage{Language: language})},
			}
		}}
	}
	return nil
}

// compilesIn reports whether a language is enabled in a target's folder, as far as the plan shows.
func (p *pass) compilesIn(target *graph.Target, language string) bool {
	return slices.ContainsFunc(p.Plan.Products, func(product *build.Product) bool {
		return fspath.Within(product.Target.Dir, target.Dir) && slices.ContainsFunc(product.Units, func(unit *build.Unit) bool { return unit.Language == language })
	})
}

func (p *pass) seemsToDefine(source *unbuiltSource, language, symbol string) bool {
	if !strings.HasPrefix(language, "ASM") && language != "Fortran" {
		return p.Sources.DefinitionIn(source.path, symbol) > 0
	}
	if source.words == nil {
		source.words = map[string]bool{}
		for _, word := range identifier().FindAllString(p.Objects.Text(source.path), -1) {
			source.words[strings.ToLower(word)] = true
		}
	}
	_, name := fortranParts(symbol)
	return source.words[strings.ToLower(cxxname.Base(symbol))] || source.words[strings.ToLower(symbol)] || language == "Fortran" && source.words[name]
}
