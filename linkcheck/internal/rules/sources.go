package rules

import (
	"errors"
	"runtime"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/replay"
	"linkgraph/linkcheck/internal/sourcescan"
)

// likelyFailures covers a link whose objects are not all compiled. It is known that GNU ld will not
// find a library; what is asked of that library comes from the imports so far and from the sources.
func (q *inquiry) likelyFailures(link *replay.Link) []*failure {
	ld := link.Troubled
	var found []*failure
	for _, in := range ld.Inputs {
		shared := in.Module()
		if shared == nil || in.Dropped {
			continue
		}
		u := q.userAt(linker.Place{Input: in})
		add := func(symbol, version string, mention *finding.Location) {
			if ld.Resolve(symbol, version).Place.Input == nil {
				problem := linker.Problem{Kind: linker.Undefined, Symbol: symbol, Version: version, User: linker.Place{Input: in}}
				found = append(found, &failure{Problem: problem, link: link, stage: bySources, user: u, mention: mention})
			}
		}
		for _, missing := range ld.Missing {
			if !slices.Contains(shared.Needed, missing.Name) {
				continue
			}
			provider := q.withSONAME(missing.Name, u)
			for _, imported := range shared.Imports {
				if !imported.Weak && (provider == nil && !shared.Partial || provider != nil && provider.Defines(imported.Name)) {
					add(imported.Name, imported.Version, nil)
				}
			}
			for _, mention := range q.mentioned(u.target, provider) {
				add(mention.Name, "", &finding.Location{File: q.Plan.Relative(mention.File), Line: mention.Line, Column: 1})
			}
		}
	}
	return found
}

// mentioned returns the exports of a library that a target's uncompiled sources name.
func (q *inquiry) mentioned(target *graph.Target, provider *objfile.Module) []sourcescan.Mention {
	if target == nil || provider == nil {
		return nil
	}
	return memo.Get(&q.mentions, [2]string{target.Name, provider.Path}, func() []sourcescan.Mention {
		units := q.uncompiled(target)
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
		seen := q.firstMentions(units, wanted)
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
func (q *inquiry) firstMentions(units []sourcescan.Unit, wanted map[string]bool) map[string]sourcescan.Mention {
	runs := slices.Collect(slices.Chunk(units, 1+len(units)/runtime.GOMAXPROCS(0)))
	found := make([][]sourcescan.Mention, len(runs))
	isWanted := func(identifier string) bool { return wanted[identifier] }
	err := objfile.InParallel(q.ctx, len(runs), func(i int) error {
		found[i] = q.scanner.Mentions(runs[i], isWanted)
		return nil
	})
	if errors.Is(err, objfile.ErrChanged) {
		// On this goroutine, the fault ends the whole check.
		found = [][]sourcescan.Mention{q.scanner.Mentions(units, isWanted)}
	}
	first := map[string]sourcescan.Mention{}
	for _, mention := range slices.Backward(slices.Concat(found...)) {
		first[mention.Name] = mention
	}
	return first
}

// uncompiled lists the sources without an object that go into a target's own file.
func (q *inquiry) uncompiled(target *graph.Target) []sourcescan.Unit {
	var units []sourcescan.Unit
	for _, product := range distinct(append([]*graph.Target{target}, q.Sources(target)...), q.ProductOf) {
		if product.Target != target && product.Target.Type.IsLinked() {
			continue
		}
		for _, unit := range product.Units {
			if q.Compiled(unit) != nil {
				continue
			}
			scanned := sourcescan.Unit{Source: unit.Source, Defines: slices.Clone(unit.Defines), IncludeDirs: slices.Clone(unit.IncludeDirs)}
			for _, flag := range unit.Flags {
				if define, ok := strings.CutPrefix(flag, "-D"); ok && define != "" {
					scanned.Defines = append(scanned.Defines, define)
				} else if dir, ok := strings.CutPrefix(flag, "-I"); ok && dir != "" {
					scanned.IncludeDirs = append(scanned.IncludeDirs, dir)
				}
			}
			units = append(units, scanned)
		}
	}
	return units
}

// definitionIn returns the line on which a source file seems to define a symbol, or 0.
func (q *inquiry) definitionIn(file, symbol string) int {
	if text, _ := q.Store.Text(file); !strings.Contains(text, cxxname.Base(symbol)) {
		return 0
	}
	parts := cxxname.Parts(symbol)
	if cxxname.IsClassData(symbol) {
		parts = append(parts, "*")
	}
	line, _ := q.scanner.LooksDefinedIn(file, parts)
	return line
}

// uncompiledProviders searches the libraries that a build, stopping at its first failure, has not reached.
func (q *inquiry) uncompiledProviders(symbol string) []provider {
	return memo.Get(&q.unbuilt, symbol, func() []provider {
		var found []provider
		for _, product := range q.Plan.Products {
			at := slices.IndexFunc(product.Units, func(unit *build.Unit) bool {
				return product.Target.Type != graph.Executable && product.Target.Type != graph.ModuleLibrary &&
					q.Compiled(unit) == nil && q.definitionIn(unit.Source, symbol) > 0
			})
			if at >= 0 {
				found = append(found, provider{target: product.Target, unit: product.Units[at]})
			}
		}
		return found
	})
}
