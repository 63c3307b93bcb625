package rules

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/forecast"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
)

// Diagnosis is a finding with what a caller needs to mend it. The finding holds no mapped memory.
type Diagnosis struct {
	finding.Finding
	Remedies []Remedy
	Failures []Failure
}

// Diagnose returns one finding for each cause in the forecast, the worst first. Only the failures of
// the selected targets count; nil selects all.
func Diagnose(ctx context.Context, f *forecast.Forecast, editor *patch.Editor, selected map[string]bool) ([]Diagnosis, error) {
	type claim struct {
		rule  *Rule
		cause *cause
		group group
	}
	type identity struct {
		rule     *Rule
		key      string
		phase    finding.Phase
		severity finding.Severity
	}
	q := newInquiry(ctx, f, editor)
	var claims []*claim
	byIdentity := map[identity]*claim{}
	for _, failed := range q.failures() {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if selected != nil && !selected[failed.link.Target.Name] {
			continue
		}
		rule, why := q.explain(failed)
		c := memo.Get(&byIdentity, identity{rule, why.key, failed.phase(), failed.severity()}, func() *claim {
			claims = append(claims, &claim{rule: rule, cause: why})
			return claims[len(claims)-1]
		})
		c.group = append(c.group, failed)
	}
	diagnoses := make([]Diagnosis, len(claims))
	for i, c := range claims {
		diagnoses[i] = q.write(c.rule, c.group, c.cause.describe(c.group))
	}
	slices.SortStableFunc(diagnoses, func(a, b Diagnosis) int { return compare(&a.Finding, &b.Finding) })
	return diagnoses, ctx.Err()
}

func (q *inquiry) explain(f *failure) (*Rule, *cause) {
	var rule *Rule
	var why *cause
	for _, rule = range All {
		if why = rule.diagnose(q, f); why != nil {
			break
		}
	}
	// A loose end has the cause of any undefined symbol, but a rule of its own to set a level for.
	if f.stage == byLooseEnd {
		return underlinkedLibrary, &cause{key: rule.Name + "\x00" + why.key, describe: why.describe}
	}
	return rule, why
}

func compare(a, b *finding.Finding) int {
	order := []finding.Severity{finding.Error, finding.Warning, finding.Note}
	placeA, placeB := cmp.Or(a.Location, &finding.Location{}), cmp.Or(b.Location, &finding.Location{})
	return cmp.Or(
		slices.Index(order, a.Severity)-slices.Index(order, b.Severity), cmp.Compare(a.Phase, b.Phase),
		cmp.Compare(placeA.File, placeB.File), cmp.Compare(placeA.Line, placeB.Line),
	)
}

func (q *inquiry) write(rule *Rule, g group, told account) Diagnosis {
	first := g[0]
	found := finding.Finding{
		Rule: rule.Name, Severity: first.severity(), Phase: first.phase(), Message: headline(g, told.reason),
		Targets: sorted(names(g.targets())), Symbols: owned(sorted(g.symbols())), Libraries: owned(sorted(told.libraries)),
		Files:    owned(sorted(distinct(g, q.fileOf))),
		Searched: owned(told.searched), Related: []finding.Related{}, Fixes: []finding.Fix{}, FromSources: first.stage == bySources,
	}
	found.Notes = owned(distinct(slices.Concat(told.notes, q.caveats(g)), strings.TrimSpace))
	if len(told.at.stack) == 0 {
		told.at = blame{stack: first.link.Target.Defined}
	}
	if len(told.at.stack) > 0 {
		site := q.editor.Site(told.at.stack)
		location := q.editor.Locate(site)
		found.Location, found.Excerpt = &location, q.editor.Excerpt(site, told.at.item, told.at.keyword, told.at.label)
		if inner := told.at.stack[0]; inner != site {
			found.Related = append(found.Related, finding.Related{Message: inner.Command + " runs here", Location: q.editor.Locate(inner)})
		}
	}
	for _, related := range told.related {
		if len(related.stack) > 0 {
			found.Related = append(found.Related, finding.Related{Message: related.message, Location: q.editor.Locate(q.editor.Site(related.stack))})
		}
	}
	found.Related = append(append(found.Related, told.places...), mentionedAt(g)...)
	told.remedies = distinctRemedies(told.remedies)
	for _, r := range told.remedies {
		fix := finding.Fix{Title: r.Title, Edits: []finding.Edit{}, Lines: []finding.PatchLine{}}
		if len(r.Changes) > 0 {
			fix, _ = q.editor.Fix(r.Title, r.Changes...)
		}
		found.Fixes = append(found.Fixes, fix)
	}
	return Diagnosis{Finding: found, Remedies: told.remedies, Failures: distinct(g, (*failure).identity)}
}

func distinctRemedies(remedies []Remedy) []Remedy {
	var kept []Remedy
	for _, r := range remedies {
		if !slices.ContainsFunc(kept, func(other Remedy) bool { return other.Title == r.Title }) {
			kept = append(kept, r)
		}
	}
	return kept
}

// Failure identifies one thing that fails, whatever its cause turns out to be.
type Failure struct {
	Phase        finding.Phase
	Target, What string
}

func (f *failure) identity() Failure {
	what := fmt.Sprintf("%d %s %s %s", f.Kind, f.Symbol, f.Name, filepath.Base(f.user.path))
	return Failure{Phase: f.phase(), Target: f.link.Target.Name, What: what}
}

// owned copies strings out of the files that they may point into.
func owned(texts []string) []string {
	copies := make([]string, len(texts))
	for i, text := range texts {
		copies[i] = strings.Clone(text)
	}
	return copies
}

func (q *inquiry) fileOf(f *failure) string {
	if f.origin.object != nil && f.mention == nil {
		if compiled, ok := q.ObjectAt(f.origin.object.Path); ok {
			return q.Tree.Relative(compiled.Unit.Source)
		}
	}
	if f.mention != nil {
		return f.mention.File
	}
	if f.user.path == "" {
		return ""
	}
	return q.Tree.Relative(f.user.path)
}

// mentionedAt points at the first mention in each source file.
func mentionedAt(g group) []finding.Related {
	const mostFiles = 5
	first := map[string]*failure{}
	for _, f := range g {
		if f.mention != nil && (first[f.mention.File] == nil || f.mention.Line < first[f.mention.File].mention.Line) {
			first[f.mention.File] = f
		}
	}
	var related []finding.Related
	for _, f := range g {
		if f.mention != nil && first[f.mention.File] == f && len(related) < mostFiles {
			related = append(related, finding.Related{Message: "names " + readable([]string{f.Symbol}), Location: *f.mention})
		}
	}
	return related
}

func headline(g group, reason string) string {
	first, who := g[0], prose.List(sorted(names(g.targets())), 3)
	verb := "will not"
	if first.severity() != finding.Error {
		verb = "may not"
	}
	var text string
	switch first.stage {
	case byNobody:
		text = who + " could not be fully analysed"
	case byHost:
		return fmt.Sprintf("%s will start only on a machine that has %s", who, reason)
	case byLooseEnd:
		text = fmt.Sprintf("%s will link, but with %s left undefined", who, g.subject())
	case byLoader:
		text = fmt.Sprintf("%s will link but %s start", who, strings.TrimPrefix(verb, "will "))
	case byDriver:
		text = fmt.Sprintf("%s %s link", who, verb)
	case bySources:
		text = fmt.Sprintf("%s will probably not link with %s", who, linkers(g))
	default:
		text = fmt.Sprintf("%s %s link with %s", who, verb, linkers(g))
	}
	if reason != "" {
		text += ": " + reason
	}
	return text
}

func linkers(g group) string {
	return strings.Join(distinct(g, func(f *failure) string { return f.link.Linker.Kind.Title() }), " or ")
}

// caveats are the notes that any finding may need.
func (q *inquiry) caveats(g group) []string {
	var notes []string
	first := g[0]
	if first.stage == byLinker || first.stage == bySources {
		if others := distinct(q.WouldLink(q.ctx, first.link), linker.Kind.Title); len(others) > 0 && !strings.Contains(linkers(g), " or ") {
			notes = append(notes, prose.List(others, len(others))+" would link this.")
		}
	}
	if first.stage == byLoader && first.lacksSymbol() {
		notes = append(notes, "With lazy binding, a missing function stops the program only when it is first called.")
	}
	if first.Doubt != "" {
		notes = append(notes, "This is not certain: "+first.Doubt+".")
	}
	if slices.ContainsFunc(q.graph.From(first.link.Target), func(e *graph.Edge) bool { return e.Inferred }) {
		notes = append(notes, "The edges behind this explanation are inferred.")
	}
	return notes
}
