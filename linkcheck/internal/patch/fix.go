package patch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
)

// Change is one alteration of a project. Only this package's types implement it.
type Change interface {
	// apply reports whether the change had a safe place.
	apply(p *plan) bool
	// describe tells a person how to make the change.
	describe(e *Editor) string
}

// plan collects the drafts of one fix.
type plan struct {
	*Editor
	drafts map[*listfile.Command]*draft
}

// Fix turns changes into edits of the present text. If any change has no safe place it returns
// false, with a fix that has no edits and whose title says what to do.
func (e *Editor) Fix(title string, changes ...Change) (finding.Fix, bool) {
	fix := finding.Fix{Title: title, Edits: []finding.Edit{}, Lines: []finding.PatchLine{}}
	p := &plan{Editor: e, drafts: map[*listfile.Command]*draft{}}
	var steps []string
	ok := true
	seen := map[string]bool{}
	for _, change := range changes {
		if key := fmt.Sprintf("%#v", change); !seen[key] {
			seen[key] = true
			steps = append(steps, change.describe(e))
			ok = ok && change.apply(p)
		}
	}
	byFile := map[string][]finding.Edit{}
	for _, d := range p.drafts {
		ok = ok && !d.broken
		byFile[d.original.path] = append(byFile[d.original.path], d.edits()...)
	}
	if !ok {
		fix.Title = strings.TrimPrefix(title+": "+strings.Join(steps, "; "), ": ")
		return fix, false
	}
	for _, path := range slices.Sorted(maps.Keys(byFile)) {
		e.addEdits(&fix, path, merge(byFile[path]))
	}
	return fix, true
}

// addEdits gives one file's edits their places and adds them to a fix.
func (e *Editor) addEdits(fix *finding.Fix, path string, edits []finding.Edit) {
	text, _ := e.source(path).text() // edits exist only for a file that was read
	for i, edit := range edits {
		edits[i].Location = finding.Location{
			File: e.tree.Relative(path), Line: lineNumber(text, edit.Offset),
			Column: edit.Offset - strings.LastIndexByte(text[:edit.Offset], '\n'),
		}
	}
	fix.Edits = append(fix.Edits, edits...)
	fix.Lines = append(fix.Lines, patchLines(text, edits)...)
}

func compareEdits(a, b finding.Edit) int {
	return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Length, b.Length))
}

// merge sorts edits and joins those that touch, so that the order of applying them cannot matter.
func merge(edits []finding.Edit) []finding.Edit {
	slices.SortFunc(edits, compareEdits)
	var merged []finding.Edit
	for _, edit := range edits {
		if last := len(merged) - 1; last >= 0 && merged[last].Offset+merged[last].Length == edit.Offset {
			merged[last].Length += edit.Length
			merged[last].Text += edit.Text
			continue
		}
		merged = append(merged, edit)
	}
	return merged
}

// Apply makes one file's edits, given in any order. It skips an edit that overlaps an earlier one
// or lies outside the text.
func Apply(text string, edits []finding.Edit) string {
	var out strings.Builder
	done := 0
	for _, edit := range slices.SortedStableFunc(slices.Values(edits), compareEdits) {
		if edit.Offset < done || edit.Length < 0 || edit.Length > len(text)-edit.Offset {
			continue
		}
		out.WriteString(text[done:edit.Offset])
		out.WriteString(edit.Text)
		done = edit.Offset + edit.Length
	}
	return out.String() + text[done:]
}

func (p *plan) draft(c call) *draft {
	if p.drafts[c.Command] == nil {
		p.drafts[c.Command] = newDraft(c)
	}
	return p.drafts[c.Command]
}

// draftAt returns the draft of a stack's call, or nil if its arguments must not be changed.
func (p *plan) draftAt(stack graph.Stack) *draft {
	c, ok := p.editable(stack)
	if !ok {
		return nil
	}
	return p.draft(c)
}

// statement is a command to add. Its arguments are already quoted.
type statement struct {
	name string
	args []string
}

func (s statement) String() string { return s.name + "(" + strings.Join(s.args, " ") + ")" }

func toAdd(statements ...statement) string {
	var lines []string
	for _, s := range statements {
		lines = append(lines, s.String())
	}
	return "add " + strings.Join(lines, " and ")
}

// nameAt spells a target as the anchor does, which may be ${PROJECT_NAME}.
func (e *Editor) nameAt(a anchor, target *graph.Target) string {
	isAnchor := func(stack graph.Stack) bool { return len(stack) > 0 && stack[0] == a.frame() }
	links := a.Is(linkLibraries) && slices.ContainsFunc(e.edgesFrom(target), func(edge *graph.Edge) bool { return isAnchor(edge.Stack) })
	if a.direct && len(a.Args) > 0 && (links || isAnchor(target.Defined)) {
		return a.text[a.Args[0].Start:a.Args[0].End]
	}
	return quoteExpanded(target.Name)
}

// add puts statements under an anchor, in the indentation and case of its neighbours.
func (p *plan) add(a anchor, target *graph.Target, statements ...statement) {
	indent, _ := indentAt(a.text, a.Start)
	shouts := a.Name == strings.ToUpper(a.Name)
	if file, err := p.source(a.path).parsed(); err == nil && !a.direct {
		// A wrapper's name says nothing about how the author writes CMake's own commands.
		shouts = shouts && file.Commands[0].Name == strings.ToUpper(file.Commands[0].Name)
	}
	line := func(indent string, s statement) string {
		if shouts {
			s.name = strings.ToUpper(s.name)
		}
		return indent + s.String()
	}
	d := p.draft(a.call)
	inner := indent
	if a.guarded {
		inner += indentStep(a.text)
		d.under = append(d.under, line(indent, statement{"if", []string{"TARGET", quoteExpanded(target.Name)}}))
	}
	for _, s := range statements {
		d.under = append(d.under, line(inner, s))
	}
	if a.guarded {
		d.under = append(d.under, line(indent, statement{name: "endif"}))
	}
}

// at names a stack's line for a description.
func (e *Editor) at(stack graph.Stack) string {
	if len(stack) == 0 {
		return ""
	}
	return fmt.Sprintf(" at %s:%d", e.tree.Relative(stack[0].File), stack[0].Line)
}
