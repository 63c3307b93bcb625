package linkcheck

import (
	"cmp"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/audit"
	"linkgraph/linkcheck/internal/rules"
	"linkgraph/linkcheck/internal/tidy"
)

// Rule describes one kind of finding.
type Rule struct {
	// Name is what a finding's Rule field holds.
	Name string `json:"name"`
	// Command is the one that reports it.
	Command string `json:"command"`
	// Summary is one sentence, and Explanation one paragraph with no line breaks.
	Summary     string `json:"summary"`
	Explanation string `json:"explanation"`
}

// Rules lists every rule, sorted by name.
func Rules() []Rule {
	var all []Rule
	for _, rule := range rules.All {
		all = append(all, Rule{Name: rule.Name, Command: "check", Summary: rule.Summary, Explanation: strings.ReplaceAll(rule.Explanation, "\n", " ")})
	}
	for _, rule := range tidy.All {
		all = append(all, Rule{Name: rule.Name, Command: "check --tidy", Summary: rule.Summary, Explanation: strings.ReplaceAll(rule.Explanation, "\n", " ")})
	}
	for _, rule := range audit.All {
		all = append(all, Rule{Name: rule.Name, Command: "audit", Summary: rule.Summary, Explanation: strings.ReplaceAll(rule.Explanation, "\n", " ")})
	}
	slices.SortFunc(all, func(a, b Rule) int { return cmp.Compare(a.Name, b.Name) })
	return all
}
