package rules

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/prose"
)

// write turns a rule's account into a finding that holds no mapped memory.
func (q *inquiry) write(rule *Rule, g group, told account) Diagnosis {
	first := g[0]
	found := finding.Finding{
		Rule: rule.Name, Severity: first.severity(), Phase: first.phase(), Message: headline(g, told.reason),
		Targets: sorted(names(g.targets())), Symbols: objfile.Owned(sorted(g.symbols())), Libraries: objfile.Owned(sorted(told.libraries)),
		Files:    objfile.Owned(sorted(distinct(g, q.fileOf))),
		Searched: objfile.Owned(told.searched), Related: []finding.Related{}, Fixes: []finding.Fix{}, FromSources: first.stage == bySources,
	}
	found.Notes = objfile.Owned(distinct(slices.Concat(told.notes, q.caveats(g)), strings.TrimSpace))
	if len(told.at.stack) == 0 {
		told.at = definitionOf(first.link.Target)
	}
	q.locate(&found, told)
	found.Related = append(found.Related, mentionedAt(g)...)
	for _, r := range distinctRemedies(told.remedies) {
		fix, _ := q.editor.Fix(r.title, r.changes...)
		found.Fixes = append(found.Fixes, fix)
	}
	return Diagnosis{Finding: found, Failures: distinct(g, (*failure).identity), LooseEnd: first.stage == byLooseEnd}
}

// locate gives a finding the line at fault and the related places.
func (q *inquiry) locate(found *finding.Finding, told account) {
	if at := told.at; len(at.stack) > 0 {
		site := q.editor.Site(at.stack)
		location := q.editor.Locate(site)
		found.Location, found.Excerpt = &location, q.editor.Excerpt(site, at.item, at.keyword, at.label)
		if inner := at.stack[0]; inner != site {
			found.Related = append(found.Related, finding.Related{Message: inner.Command + " runs here", Location: q.editor.Locate(inner)})
		}
	}
	for _, related := range told.related {
		if len(related.stack) > 0 {
			found.Related = append(found.Related, finding.Related{Message: related.message, Location: q.editor.Locate(q.editor.Site(related.stack))})
		}
	}
	found.Related = append(found.Related, told.places...)
}

func distinctRemedies(remedies []remedy) []remedy {
	var kept []remedy
	for _, r := range remedies {
		if !slices.ContainsFunc(kept, func(other remedy) bool { return other.title == r.title }) {
			kept = append(kept, r)
		}
	}
	return kept
}

func (q *inquiry) fileOf(f *failure) string {
	if f.origin.object != nil && f.mention == nil {
		if compiled, ok := q.ObjectAt(f.origin.object.Path); ok {
			return q.Plan.Relative(compiled.Unit.Source)
		}
	}
	if f.mention != nil {
		return f.mention.File
	}
	if f.user.path == "" {
		return ""
	}
	return q.Plan.Relative(f.user.path)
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
