package audit

import (
	"cmp"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/prose"
)

var severityOrder = []finding.Severity{finding.Error, finding.Warning, finding.Note}

func (a *auditor) findings() []finding.Finding {
	slices.SortStableFunc(a.causes.list, func(x, y *cause) int {
		return cmp.Compare(slices.Index(severityOrder, x.severity), slices.Index(severityOrder, y.severity))
	})
	var all []finding.Finding
	for _, c := range a.causes.list {
		found := finding.Finding{
			Rule: c.rule.Name, Severity: c.severity, Phase: finding.Load,
			Message: strings.TrimSpace(prose.List(c.files.names, 2)+" "+c.effect) + ": " + c.reason,
			Targets: []string{}, Files: objfile.Owned(c.files.names), Libraries: objfile.Owned(c.libraries.names), Symbols: objfile.Owned(c.symbols.names),
			Notes: objfile.Owned(c.notes), Searched: objfile.Owned(c.searched), Related: []finding.Related{}, Fixes: []finding.Fix{},
		}
		slices.Sort(found.Symbols)
		if c.lead != nil && c.lead(c) != "" {
			found.Notes = slices.Insert(found.Notes, 0, strings.Clone(strings.TrimSpace(c.lead(c))))
		}
		for _, title := range slices.Concat(a.traceToCMake(c, &found), a.mendings(c.mend), c.advice) {
			found.Fixes = append(found.Fixes, finding.Fix{Title: title, Edits: []finding.Edit{}, Lines: []finding.PatchLine{}})
		}
		all = append(all, found)
	}
	return all
}
