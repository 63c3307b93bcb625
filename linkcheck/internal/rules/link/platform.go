package link

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/platform"
	"linkgraph/linkcheck/internal/prose"
)

// platformRule explains one kind of problem on another platform. Problems with the same key, on the same systems, make one finding.
type platformRule struct {
	*diag.Rule
	key      func(*pass, *platform.Problem) string
	describe func(*pass, problems) diagnostic
}

var platformRules = [...]platformRule{
	platform.Undefined: platformUndefined, platform.Cycle: platformCycle, platform.NotExported: platformExport,
	platform.DataNotImported: platformData, platform.LocalImport: platformImport, platform.ForeignItem: platformOption,
}

// problems share a cause. There is at least one.
type problems []*platform.Problem

func (ps problems) failures() group {
	return lists.Distinct(ps, func(problem *platform.Problem) *failure { return problem.Failure })
}

func (ps problems) on(system *platform.System) bool { return slices.Contains(ps[0].Systems, system) }

// where names the systems.
func where(systems []*platform.System) string {
	titles := lists.Distinct(systems, func(system *platform.System) string { return system.Title })
	if slices.Contains(systems, platform.MSVC) && slices.Contains(systems, platform.MinGW) {
		titles = append([]string{"Windows"}, titles[2:]...)
	}
	return strings.Join(titles, " or ")
}

// OnPlatforms returns one warning for each cause of the problems.
func OnPlatforms(project lookup.Project, editor *patch.Editor, found []*platform.Problem) (diagnoses []Diagnosis) {
	p := &pass{Project: project, editor: editor}
	var groups diag.Groups[problems]
	for _, problem := range found {
		rule := platformRules[problem.Kind]
		ps, _ := groups.Get(diag.Key{Rule: rule.Rule, Cause: keyOf(where(problem.Systems), rule.key(p, problem))})
		*ps = append(*ps, problem)
	}
	for _, ps := range groups.List {
		diagnoses = append(diagnoses, p.writeOnPlatform(*ps))
	}
	return diagnoses
}

func (p *pass) writeOnPlatform(ps problems) Diagnosis {
	rule, g := platformRules[ps[0].Kind], ps.failures()
	d, targets := rule.describe(p, ps), lists.Sorted(names(g.targets()))
	found := finding.Finding{
		Severity: finding.Warning, Phase: finding.Link, Message: fmt.Sprintf("%s may not link on %s: %s", prose.List(targets, 3), where(ps[0].Systems), d.reason),
		Targets: targets, Symbols: lists.Sorted(g.symbols()), Libraries: lists.Sorted(d.libraries), Files: lists.Sorted(lists.Distinct(g, p.fileOf)),
		Notes: lists.Distinct(d.notes, strings.TrimSpace), Fixes: p.writeFixes(d.fixes),
	}
	found.Fixes = append(found.Fixes, d.written...)
	if len(d.at.Stack) == 0 {
		d.at = definitionOf(g[0].Link.Target)
	}
	p.locate(&found, d)
	var failures []Failure
	for _, system := range ps[0].Systems {
		failures = append(failures, lists.Distinct(g, func(f *failure) Failure {
			id := identify(f)
			id.What += " on " + system.Title
			return id
		})...)
	}
	return Diagnosis{Finding: rule.Finding(found), Failures: failures, Elsewhere: true}
}

// declarations points at the first few symbols, as their users see them declared.
func (p *pass) declarations(ps problems) (places []finding.Related) {
	const most = 5
	for _, problem := range ps {
		at := finding.Location{File: p.Plan.Relative(problem.Declared.File), Line: problem.Declared.Line, Column: 1}
		if place := (finding.Related{Message: "declares " + readable([]string{problem.Symbol}), Location: at}); at.Line > 0 && len(places) < most && !slices.Contains(places, place) {
			place.Message = strings.Clone(place.Message)
			places = append(places, place)
		}
	}
	return places
}

func byLibrary(_ *pass, problem *platform.Problem) string { return problem.Library.Name }
