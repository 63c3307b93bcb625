package rules

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/fspath"
)

var unlistedSource = &Rule{
	Name:    "unlisted-source",
	Summary: "The definition is in a source file that no target compiles.",
	Explanation: `A file under the source root appears to define the symbol, but no target lists it. It may be new, or
be left out by a condition or by a glob that has not run again. The files of an external project
and of a nested build tree do not count.`,
	diagnose: diagnoseUnlisted,
}

const maxUnlisted = 20000

var sourceSuffixes = []string{".c", ".cc", ".cpp", ".cxx", ".c++", ".cu"}

func diagnoseUnlisted(q *inquiry, f *failure) *cause {
	if !f.lacksSymbol() || f.Symbol == "main" || len(q.projectDefinitions()[f.Symbol]) > 0 {
		return nil
	}
	file, line := q.unlistedDefinition(f.Symbol, func(file string) bool { return q.externalProjectOf(file) == "" })
	if line == 0 {
		return nil
	}
	return &cause{key: file, describe: func(g group) account {
		owner, shown := q.nearestOwner(file, f), q.Plan.Relative(file)
		return account{
			reason: shown + " is in no target", at: definitionOf(owner), notes: []string{q.uses(g)},
			places:   []finding.Related{{Message: "the definition", Location: finding.Location{File: shown, Line: line, Column: 1}}},
			remedies: []remedy{newRemedy("add " + shown + " to the sources of " + owner.Name)},
		}
	}}
}

// unlistedDefinition returns the first accepted file that no target compiles and that seems to define a
// symbol. The line is 0 if there is none.
func (q *inquiry) unlistedDefinition(symbol string, accept func(file string) bool) (file string, line int) {
	for _, file := range q.unlistedSources() {
		if line := q.definitionIn(file, symbol); line > 0 && accept(file) {
			return file, line
		}
	}
	return "", 0
}

func (q *inquiry) unlistedSources() []string {
	if q.unlisted != nil {
		return q.unlisted
	}
	listed := map[string]bool{}
	for _, product := range q.Plan.Products {
		for _, unit := range product.Units {
			listed[filepath.Clean(unit.Source)] = true
		}
	}
	q.unlisted = []string{}
	_ = filepath.WalkDir(q.Plan.SourceDir+"/", func(path string, entry fs.DirEntry, err error) error {
		switch path = filepath.Clean(path); {
		case err != nil || len(q.unlisted) == maxUnlisted:
		case entry.IsDir():
			_, absent := q.Store.Stat(filepath.Join(path, "CMakeCache.txt"))
			if path != q.Plan.SourceDir && (absent == nil || strings.HasPrefix(entry.Name(), ".") || entry.Name() == "CMakeFiles") {
				return filepath.SkipDir
			}
			_, _ = q.Store.Stat(path) // a new file here could change the finding
		case !listed[path] && slices.Contains(sourceSuffixes, strings.ToLower(filepath.Ext(path))):
			q.unlisted = append(q.unlisted, path)
		}
		return nil
	})
	return q.unlisted
}

// nearestOwner picks the target whose sources lie closest to the file, preferring a library.
func (q *inquiry) nearestOwner(file string, f *failure) *graph.Target {
	best, longest := f.homeTarget(), -1
	for _, product := range q.ingredients(f.homeTarget()) {
		for _, unit := range product.Units {
			dir := filepath.Dir(unit.Source)
			if fspath.Within(dir, file) && (len(dir) > longest || len(dir) == longest && best.Type == graph.Executable) {
				best, longest = product.Target, len(dir)
			}
		}
	}
	return best
}
