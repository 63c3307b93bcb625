package patch

import (
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
)

// given returns what the editor's Condition makes sure of.
func (e *Editor) given() conditions {
	if strings.Contains(e.Condition, " OR ") {
		return nil
	}
	return strings.Split(strings.ToUpper(e.Condition), " AND ")
}

// editsUnder is edits, to take effect only if a condition holds. A command that changes is kept for the other case.
func (d *draft) editsUnder(condition string) []finding.Edit {
	if condition == "" {
		return d.edits()
	}
	c := d.original
	indent, _ := indentAt(c.text, c.Start)
	step, old := indentStep(c.text), c.text[c.Start:c.End]
	keyword := func(name, test string) string {
		if c.Name == strings.ToUpper(c.Name) {
			name = strings.ToUpper(name)
		}
		return name + "(" + test + ")"
	}
	var edits []finding.Edit
	if old != d.text {
		lines := []string{keyword("if", condition), step + d.text, keyword("else", "")}
		if doesNothing(d.Command) {
			lines = []string{keyword("if", "NOT ("+condition+")")}
		}
		lines = append(lines, step+old, keyword("endif", ""))
		edits = []finding.Edit{{Offset: c.Start, Length: len(old), Text: strings.Join(lines, d.newline+indent)}}
	}
	added := newDraft(c)
	for _, line := range d.under {
		added.under = append(added.under, step+line)
	}
	if len(added.under) > 0 {
		added.under = slices.Concat([]string{indent + keyword("if", condition)}, added.under, []string{indent + keyword("endif", "")})
	}
	return append(edits, added.edits()...)
}
