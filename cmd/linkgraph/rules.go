package main

import (
	_ "embed"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"golang.org/x/tools/txtar"

	"linkgraph/linkcheck"
)

// ruleExamples holds RULE/input and RULE/output, which TestRules takes from real runs.
//
//go:embed rules.txtar
var ruleExamples []byte

// ruleEntry is a rule with its example.
type ruleEntry struct {
	linkcheck.Rule
	Example string `json:"example"`
	Output  string `json:"output"`
}

func newRulesCommand(con *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "rules [RULE]",
		Short: "List the rules, or explain one with an example",
		Example: `  linkgraph rules
  linkgraph rules private-dependency`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeRules,
	}
	format := formatText
	addChoice(command, &format, "format", "the output format", formatText, formatJSON)
	command.RunE = func(_ *cobra.Command, args []string) error {
		entries, text := ruleEntries(ruleExamples), listRules
		if len(args) > 0 {
			at := slices.IndexFunc(entries, func(e ruleEntry) bool { return e.Name == args[0] })
			if at < 0 {
				return unknownRule(args[0])
			}
			entries, text = entries[at:at+1], func(one []ruleEntry) string { return one[0].describe() }
		}
		if format == formatJSON {
			return writeRulesJSON(con.out, entries)
		}
		_, err := io.WriteString(con.out, text(entries))
		return err
	}
	return command
}

func ruleEntries(examples []byte) []ruleEntry {
	files := map[string]string{}
	for _, file := range txtar.Parse(examples).Files {
		files[file.Name] = string(file.Data)
	}
	var entries []ruleEntry
	for _, rule := range linkcheck.Rules() {
		entries = append(entries, ruleEntry{rule, files[rule.Name+"/input"], files[rule.Name+"/output"]})
	}
	return entries
}

// unknownRule suggests the nearest name, or one that holds what was typed.
func unknownRule(name string) error {
	typed := strings.ToLower(name)
	nearest, least := "", len(typed)/3+1
	for _, rule := range linkcheck.Rules() {
		distance := levenshtein.ComputeDistance(typed, rule.Name)
		if strings.Contains(rule.Name, typed) {
			distance = min(distance, 1)
		}
		if distance < least {
			nearest, least = rule.Name, distance
		}
	}
	if nearest == "" {
		return fmt.Errorf("no rule is named %q; `linkgraph rules` lists them", name)
	}
	return fmt.Errorf("no rule is named %q; did you mean %s?", name, nearest)
}

func completeRules(_ *cobra.Command, given []string, prefix string) ([]string, cobra.ShellCompDirective) {
	var names []string
	for _, rule := range linkcheck.Rules() {
		if len(given) == 0 && strings.HasPrefix(rule.Name, prefix) {
			names = append(names, cobra.CompletionWithDesc(rule.Name, rule.Summary))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
