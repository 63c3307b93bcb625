package patch

import (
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
	// lines are the edits of files that are no listfiles.
	lines map[string][]finding.Edit
}

// Fix turns changes into edits of the present text. If any change has no safe place it returns
// false, with a fix that has no edits and whose title says what to do.
func (e *Editor) Fix(title string, changes ...Change) (finding.Fix, bool) {
	if e.Condition != "" {
		title += " under if(" + e.Condition + ")"
	}
	fix := emptyFix(title)
	p := &plan{Editor: e, drafts: map[*listfile.Command]*draft{}, lines: map[string][]finding.Edit{}}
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
	byFile := p.lines
	for _, d := range p.drafts {
		ok = ok && !d.broken
		byFile[d.original.path] = append(byFile[d.original.path], d.editsUnder(e.Condition)...)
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

// at names a stack's line for a description.
func (e *Editor) at(stack graph.Stack) string {
	if len(stack) == 0 {
		return ""
	}
	return fmt.Sprintf(" at %s:%d", e.tree.Relative(stack[0].File), stack[0].Line)
}
