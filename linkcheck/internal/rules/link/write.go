package link

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
	"linkgraph/linkcheck/internal/replay"
	"linkgraph/linkcheck/internal/rules/load"
)

// write turns a rule's diagnostic into a finding that holds no mapped memory.
func (p *pass) write(rule *diag.Rule, g group, d diagnostic) Diagnosis {
	first := g[0]
	found := finding.Finding{
		Severity: first.Severity(), Phase: first.Phase(), Message: headline(g, d), FromSources: first.How == replay.BySources,
		Targets: lists.Sorted(names(g.targets())), Symbols: lists.Sorted(lists.Distinct(g, (*failure).Spelled)), Libraries: lists.Sorted(d.libraries),
		Files: lists.Sorted(lists.Distinct(g, p.fileOf)), Searched: d.searched,
		Notes: lists.Distinct(slices.Concat(d.notes, p.caveats(g)), strings.TrimSpace),
	}
	if len(d.at.Stack) == 0 {
		d.at = definitionOf(first.Link.Target)
	}
	p.locate(&found, d)
	found.Related = slices.Concat(found.Related, mentionedAt(g), p.sourceLines(g))
	found.Fixes = p.writeFixes(d.fixes)
	return Diagnosis{Finding: rule.Finding(found), Failures: lists.Distinct(g, identify), Underlinked: found.Phase == finding.Load && first.Link.Target.Type != graph.Executable}
}

// locate gives a finding the line at fault and the related places.
func (p *pass) locate(found *finding.Finding, d diagnostic) {
	if at := d.at; len(at.Stack) > 0 {
		site := p.editor.Site(at.Stack)
		location := p.editor.Locate(site)
		found.Location, found.Excerpt = &location, p.editor.Excerpt(site, at.Item, at.Keyword, at.Label)
		if inner := at.Stack[0]; inner != site {
			found.Related = append(found.Related, finding.Related{Message: inner.Command + " runs here", Location: p.editor.Locate(inner)})
		}
	}
	for _, related := range d.related {
		if len(related.Stack) > 0 {
			found.Related = append(found.Related, finding.Related{Message: related.message, Location: p.editor.Locate(p.editor.Site(related.Stack))})
		}
	}
	found.Related = append(found.Related, d.places...)
}

// writeFixes keeps the first fix of each title.
func (p *pass) writeFixes(fixes []fix) (written []finding.Fix) {
	if len(fixes) > 0 {
		fixes = append(p.idiomatic(fixes[0]), fixes...)
	}
	for _, f := range fixes {
		if !slices.ContainsFunc(written, func(other finding.Fix) bool { return other.Title == f.title }) {
			edits, _ := p.editor.Fix(f.title, f.changes...)
			written = append(written, edits)
		}
	}
	return written
}

// idiomatic returns a fix that only adds edges as the project would write it, unless that is no different.
func (p *pass) idiomatic(plain fix) []fix {
	var own fix
	for _, change := range plain.changes {
		link, isLink := change.(patch.AddLink)
		if !isLink || !strings.HasSuffix(plain.title, " "+link.Item) {
			return nil
		}
		if option, differs := p.editor.Idiomatic(link); differs {
			change, own.title = option.Change, cmp.Or(own.title, strings.TrimSuffix(plain.title, link.Item)+option.Where)
		}
		own.changes = append(own.changes, change)
	}
	if own.title == "" {
		return nil
	}
	return []fix{own}
}

func (p *pass) fileOf(f *failure) string {
	if f.Origin.Object != nil && f.Mention == nil {
		if compiled, ok := p.ObjectAt(f.Origin.Object.Path); ok {
			return p.Plan.Relative(compiled.Unit.Source)
		}
	}
	if f.Mention != nil {
		return f.Mention.File
	}
	if f.User.Path == "" {
		return ""
	}
	return p.Plan.Relative(f.User.Path)
}

// mentionedAt points at the first mention in each source file.
func mentionedAt(g group) []finding.Related {
	const mostFiles = 5
	first := map[string]*failure{}
	for _, f := range g {
		if f.Mention != nil && (first[f.Mention.File] == nil || f.Mention.Line < first[f.Mention.File].Mention.Line) {
			first[f.Mention.File] = f
		}
	}
	var related []finding.Related
	for _, f := range g {
		if f.Mention != nil && first[f.Mention.File] == f && len(related) < mostFiles {
			related = append(related, finding.Related{Message: "names " + readable([]string{f.Symbol}), Location: *f.Mention})
		}
	}
	return related
}

func headline(g group, d diagnostic) string {
	first, who := g[0], prose.List(lists.Sorted(names(g.targets())), 3)
	verb := "will not"
	if first.Severity() != finding.Error {
		verb = "may not"
	}
	var text string
	switch first.How {
	case replay.Unanalysed:
		text = who + " " + load.NotJudged.Effect
	case replay.Underlinked:
		text = fmt.Sprintf("%s will link, but with %s left undefined", who, g.subject())
	case replay.NeedsHost:
		return who + " will link, but " + d.reason
	case replay.ByFolder:
		text = who + " will link but start only in the build folder"
	case replay.NotBeside:
		text = who + " will link but may not start"
	case replay.ByLoader:
		step := " start"
		if first.Link.Target.Type != graph.Executable {
			step = " load"
		}
		text = who + " will link but " + cmp.Or(d.effect, strings.TrimPrefix(verb, "will ")+step)
	case replay.ByDriver:
		text = fmt.Sprintf("%s %s link", who, verb)
	case replay.BySources:
		text = fmt.Sprintf("%s will probably not link with %s", who, linkers(g))
	default:
		text = fmt.Sprintf("%s %s link with %s", who, verb, linkers(g))
	}
	if d.reason != "" {
		text += ": " + d.reason
	}
	return text
}

func linkers(g group) string {
	return strings.Join(lists.Distinct(g, func(f *failure) string { return f.Link.Linker.Kind.Title() }), " or ")
}

// otherLinkers returns those that would link every target of a group.
func (p *pass) otherLinkers(g group) []linker.Kind {
	kinds := slices.Clone(linker.Kinds)
	for _, link := range lists.Distinct(g, func(f *failure) *replay.Link { return f.Link }) {
		if len(kinds) > 0 {
			accepting := memo.Get(&p.accepting, link, func() []linker.Kind { return link.OtherLinkers(p.ctx) })
			kinds = slices.DeleteFunc(kinds, func(kind linker.Kind) bool { return !slices.Contains(accepting, kind) })
		}
	}
	return kinds
}

// caveats are the notes that any finding may need.
func (p *pass) caveats(g group) []string {
	var notes []string
	first := g[0]
	if first.How == replay.ByLinker || first.How == replay.BySources {
		if others := lists.Distinct(p.otherLinkers(g), linker.Kind.Title); len(others) > 0 && !strings.Contains(linkers(g), " or ") {
			notes = append(notes, prose.List(others, len(others))+" would link this.")
		}
	}
	if first.Load != nil && first.Load.Kind == loader.Undefined {
		notes = append(notes, "With lazy binding, a missing function stops the program only when it is first called.")
	}
	if first.Doubt != "" && first.How != replay.ByFolder {
		notes = append(notes, "This is not certain: "+first.Doubt+".")
	}
	if slices.ContainsFunc(p.Plan.Graph.From(first.Link.Target), func(e *graph.Edge) bool { return e.Inferred }) {
		notes = append(notes, "The edges behind this explanation are inferred.")
	}
	return notes
}
