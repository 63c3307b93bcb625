package linkcheck

import (
	"cmp"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/audit"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/matrix"
	"linkgraph/linkcheck/internal/rules/link"
	"linkgraph/linkcheck/internal/rules/packaging"
	"linkgraph/linkcheck/internal/tidy"
)

// Rule describes one kind of finding.
type Rule struct {
	// Name is what a finding's Rule field holds.
	Name string `json:"name"`
	// Command is the one that reports it. Where check and audit both do, the Explanation says so.
	Command string `json:"command"`
	// Summary is one sentence, and Explanation one paragraph with no line breaks.
	Summary     string `json:"summary"`
	Explanation string `json:"explanation"`
}

// Rules lists every rule, sorted by name.
func Rules() []Rule {
	var all []Rule
	for _, described := range slices.Concat(link.Rules(), tidy.All, audit.Rules(), packaging.Rules(), []*diag.Rule{matrix.DoesNotConfigure}) {
		rule := Rule(*described)
		rule.Explanation = strings.ReplaceAll(rule.Explanation, "\n", " ")
		all = append(all, rule)
	}
	slices.SortFunc(all, func(a, b Rule) int { return cmp.Compare(a.Name, b.Name) })
	return slices.Compact(all)
}
