package linkcheck

import (
	"cmp"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/audit"
	rules "linkgraph/linkcheck/internal/rules/link"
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
	add := func(command, name, summary, explanation string) {
		all = append(all, Rule{Name: name, Command: command, Summary: summary, Explanation: strings.ReplaceAll(explanation, "\n", " ")})
	}
	for _, rule := range rules.All {
		add("check", rule.Name, rule.Summary, rule.Explanation)
	}
	for _, rule := range tidy.All {
		add("check --tidy", rule.Name, rule.Summary, rule.Explanation)
	}
	for _, rule := range audit.Rules() {
		add(rule.Command, rule.Name, rule.Summary, rule.Explanation)
	}
	slices.SortStableFunc(all, func(a, b Rule) int { return cmp.Compare(a.Name, b.Name) })
	// Some rules serve two commands under one name.
	return slices.CompactFunc(all, func(a, b Rule) bool { return a.Name == b.Name })
}
