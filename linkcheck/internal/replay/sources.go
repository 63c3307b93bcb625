package replay

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/sourcescan"
)

// Sources reads the sources that are not compiled yet. What it finds supports only warnings.
type Sources struct {
	files    *Files
	mentions map[[2]string][]sourcescan.Mention
	searches map[string]*int
}

// Mentioned returns the exports of a library that a target's uncompiled sources name.
func (s *Sources) Mentioned(target *graph.Target, provider *objfile.Module) []sourcescan.Mention {
	if target == nil || provider == nil {
		return nil
	}
	return memo.Get(&s.mentions, [2]string{target.Name, provider.Path}, func() []sourcescan.Mention {
		units := s.Uncompiled(target)
		if len(units) == 0 {
			return nil
		}
		// A C++ symbol counts when each part of its qualified name is mentioned.
		parts, wanted := map[string][]string{}, map[string]bool{}
		for export := range provider.Exports() {
			if parts[export.Name] = cxxname.Parts(export.Name); export.Weak && cxxname.IsMangled(export.Name) {
				delete(parts, export.Name) // an inline function, of which the user gets a copy
			}
			for _, part := range parts[export.Name] {
				wanted[part] = true
			}
		}
		seen := s.firstMentions(units, wanted)
		var found []sourcescan.Mention
		for export := range provider.Exports() {
			name := parts[export.Name]
			if len(name) > 0 && !slices.ContainsFunc(name, func(part string) bool { return seen[part].Name == "" }) {
				mention := seen[name[len(name)-1]]
				mention.Name = export.Name
				found = append(found, mention)
			}
		}
		return found
	})
}

// firstMentions gives each core a run of the units.
func (s *Sources) firstMentions(units []sourcescan.Unit, wanted map[string]bool) map[string]sourcescan.Mention {
	runs := slices.Collect(slices.Chunk(units, 1+len(units)/runtime.GOMAXPROCS(0)))
	found := make([][]sourcescan.Mention, len(runs))
	isWanted := func(identifier string) bool { return wanted[identifier] }
	err := objfile.InParallel(context.Background(), len(runs), func(i int) error {
		found[i] = s.files.objects.Scanner.Mentions(runs[i], isWanted)
		return nil
	})
	if errors.Is(err, objfile.ErrChanged) {
		// On this goroutine, the fault ends the whole check.
		found = [][]sourcescan.Mention{s.files.objects.Scanner.Mentions(units, isWanted)}
	}
	first := map[string]sourcescan.Mention{}
	for _, mention := range slices.Backward(slices.Concat(found...)) {
		first[mention.Name] = mention
	}
	return first
}

// Uncompiled lists the sources without an object that go into a target's own file.
func (s *Sources) Uncompiled(target *graph.Target) []sourcescan.Unit {
	var units []sourcescan.Unit
	for _, product := range lists.Distinct(append([]*graph.Target{target}, s.files.InputTargets(target)...), s.files.ProductOf) {
		if product.Target != target && product.Target.Type.IsLinked() {
			continue
		}
		for _, unit := range product.Units {
			if s.files.objects.Peek(unit) != nil {
				continue
			}
			units = append(units, Scanned(unit))
		}
	}
	return units
}

// Scanned takes in the definitions and folders that come as flags, as NDEBUG does.
func Scanned(unit *build.Unit) sourcescan.Unit {
	scanned := sourcescan.Unit{Source: unit.Source, Defines: slices.Clone(unit.Defines), IncludeDirs: slices.Clone(unit.IncludeDirs)}
	for _, flag := range unit.Flags {
		if define, ok := strings.CutPrefix(flag, "-D"); ok && define != "" {
			scanned.Defines = append(scanned.Defines, define)
		} else if dir, ok := strings.CutPrefix(flag, "-I"); ok && dir != "" {
			scanned.IncludeDirs = append(scanned.IncludeDirs, dir)
		}
	}
	return scanned
}

// Defines reports whether a unit's source seems to define a symbol, in a branch that the unit may compile.
func (s *Sources) Defines(unit *build.Unit, symbol string) bool {
	if s.DefinitionIn(unit.Source, symbol) == 0 {
		return false
	}
	sightings := s.files.objects.Scanner.Sightings(Scanned(unit), cxxname.Base(symbol))
	inSource := slices.DeleteFunc(sightings, func(at sourcescan.Sighting) bool { return at.File != unit.Source })
	return len(inSource) == 0 || slices.ContainsFunc(inSource, func(at sourcescan.Sighting) bool { return at.SkippedBy == 0 })
}

// DefinitionIn returns the line on which a source file seems to define a symbol, or 0.
func (s *Sources) DefinitionIn(file, symbol string) int {
	// Searching the text is quicker than reading its outline, but only for a few symbols.
	const mostSearches = 8
	searches := memo.Get(&s.searches, file, func() *int { return new(int) })
	if *searches++; *searches <= mostSearches && !strings.Contains(s.files.objects.Text(file), cxxname.Base(symbol)) {
		return 0
	}
	parts := cxxname.Parts(symbol)
	if cxxname.IsClassData(symbol) {
		parts = append(parts, "*")
	}
	line, _ := s.files.objects.Scanner.LooksDefinedIn(file, parts)
	return line
}
