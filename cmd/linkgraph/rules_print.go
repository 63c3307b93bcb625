package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
)

func listRules(entries []ruleEntry) string {
	widest := 0
	for _, e := range entries {
		widest = max(widest, len(e.Name))
	}
	var text strings.Builder
	for _, e := range entries {
		fmt.Fprintf(&text, "%-*s  %s\n", widest, e.Name, e.Summary)
	}
	return text.String()
}

func (e ruleEntry) describe() string {
	var text strings.Builder
	given := "this CMakeLists.txt"
	if e.Command == "audit" {
		given = "what this script makes"
	}
	fmt.Fprintf(&text, "%s\n\n%s\n\nGiven %s:\n\n", wrapWords(e.Name+": "+e.Summary), wrapWords(e.Explanation), given)
	for i, line := range slices.Collect(strings.Lines(e.Example)) {
		fmt.Fprintf(&text, "%3d | %s", i+1, line)
	}
	fmt.Fprintf(&text, "\nlinkgraph %s prints:\n\n", e.Command)
	for line := range strings.Lines(e.Output) {
		text.WriteString("  " + line)
	}
	return text.String()
}

func wrapWords(paragraph string) string {
	const columns = 80
	var lines []string
	for word := range strings.FieldsSeq(paragraph) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= columns {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}

func writeRulesJSON(w io.Writer, entries []ruleEntry) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Version int         `json:"version"`
		Rules   []ruleEntry `json:"rules"`
	}{1, entries})
}
