package link

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/fspath"
)

var unlistedSource = rule{&diag.Rule{
	Name:    "unlisted-source",
	Command: diag.Check,
	Summary: "The definition is in a source file that no target compiles.",
	Explanation: `A file under the source root appears to define the symbol, but no target lists it. It may be new, or
be left out by a condition or by a glob that has not run again. The files of an external project
and of a nested build tree do not count.`,
}, diagnoseUnlisted}

const maxUnlisted = 20000

var sourceSuffixes = []string{".c", ".cc", ".cpp", ".cxx", ".c++", ".cu"}

func diagnoseUnlisted(p *pass, f *failure) *cause {
	if !f.LacksSymbol() || f.Symbol == "main" || len(p.Providers.Compiled()[f.Symbol]) > 0 {
		return nil
	}
	// Where an edit removed the definition, another platform's is not the one that is missed. But a unity
	// source loses it with the file that it included.
	former := formerDefiner(p, f)
	file, line := unlistedDefinition(p, f.Symbol, func(file string) bool {
		return externalProjectOf(p, file) == "" && (former == nil || p.Objects.FoundBefore(former, file[1:]) != "")
	})
	if line == 0 {
		return nil
	}
	return &cause{key: file, describe: func(g group) diagnostic {
		owner, shown := nearestOwner(p, file, f), p.Plan.Relative(file)
		return diagnostic{
			reason: shown + " is in no target", at: definitionOf(owner), notes: []string{p.uses(g)},
			places: []finding.Related{{Message: "the definition", Location: finding.Location{File: shown, Line: line, Column: 1}}},
			fixes:  []fix{newFix("add " + shown + " to the sources of " + owner.Name)},
		}
	}}
}

// unlistedDefinition returns the first accepted file that no target compiles and that seems to define a
// symbol. The line is 0 if there is none.
func unlistedDefinition(p *pass, symbol string, accept func(file string) bool) (file string, line int) {
	for _, file := range unlistedSources(p) {
		if line := p.Sources.DefinitionIn(file, symbol); line > 0 && accept(file) {
			return file, line
		}
	}
	return "", 0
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

// nearestOwner picks the target whose sources lie closest to the file, preferring a library.
func nearestOwner(p *pass, file string, f *failure) *graph.Target {
	best, longest := f.Home.Target, -1
	for _, product := range p.Prerequisites(f.Home.Target) {
		for _, unit := range product.Units {
			dir := filepath.Dir(unit.Source)
			if fspath.Within(dir, file) && (len(dir) > longest || len(dir) == longest && best.Type == graph.Executable) {
				best, longest = product.Target, len(dir)
			}
		}
	}
	return best
}
