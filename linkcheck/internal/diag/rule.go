// Package diag holds what all rules share: their description, the grouping of failures into findings,
// and the order of those.
package diag

import (
	"cmp"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/objfile"
)

// The commands that report findings.
const (
	Check    = "check"
	Tidy     = "check --tidy"
	Platform = "check --platform"
	Audit    = "audit"
	Matrix   = "matrix"
	Package  = "package"
)

// Rule describes one kind of finding. Settings and baselines refer to its name, which never changes.
type Rule struct {
	Name, Command, Summary string
	// Explanation is one paragraph. Its line breaks mean nothing.
	Explanation string
}

// Finding puts the rule's name on a finding, and leaves it with no nil list and no mapped memory.
func (r *Rule) Finding(f finding.Finding) finding.Finding {
	f.Rule, f.Message = r.Name, strings.Clone(f.Message)
	for _, list := range []*[]string{&f.Targets, &f.Files, &f.Libraries, &f.Symbols, &f.Notes, &f.Searched} {
		*list = objfile.Owned(*list)
	}
	f.Related = append([]finding.Related{}, f.Related...)
	f.Fixes = append([]finding.Fix{}, f.Fixes...)
	for i := range f.Fixes {
		fix := &f.Fixes[i]
		fix.Edits, fix.Lines = append([]finding.Edit{}, fix.Edits...), append([]finding.PatchLine{}, fix.Lines...)
	}
	return f
}

// Compare orders findings by severity, worst first, then by phase and place. Use it in a stable sort.
func Compare(a, b finding.Finding) int {
	order := []finding.Severity{finding.Error, finding.Warning, finding.Note}
	placeA, placeB := cmp.Or(a.Location, &finding.Location{}), cmp.Or(b.Location, &finding.Location{})
	return cmp.Or(
		slices.Index(order, a.Severity)-slices.Index(order, b.Severity), cmp.Compare(a.Phase, b.Phase),
		cmp.Compare(placeA.File, placeB.File), cmp.Compare(placeA.Line, placeB.Line),
	)
}
