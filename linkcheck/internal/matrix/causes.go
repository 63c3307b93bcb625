package matrix

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/lists"
)

// DoesNotConfigure is the rule of a row that CMake refuses.
var DoesNotConfigure = &diag.Rule{
	Name:    "does-not-configure",
	Command: diag.Matrix,
	Summary: "CMake refuses a configuration.",
	Explanation: `The note gives CMake's reason. Projects refuse some combinations of options on purpose, and others need
a package that this machine lacks. Nothing in such a configuration is judged. Where every configuration of a
matrix must work, set this rule to error.`,
}

// Cause is one fault, with the rows that have it.
type Cause struct {
	// Finding is that of the first row, with the targets of all.
	finding.Finding
	Rows []Row
	// subjects are the symbols that no earlier cause accounts for.
	subjects []string
}

// Causes groups the findings of rows, which are to be added from the fewest settings to the most.
type Causes struct {
	List    []*Cause
	byPlace map[string][]*Cause
}

// Add counts a row's finding towards each cause that shares a symbol with it. Only what is left makes a new one.
func (c *Causes) Add(row Row, found finding.Finding) {
	place, left := placeOf(&found), subjectsOf(&found)
	for _, cause := range c.byPlace[place] {
		before := len(left)
		left = slices.DeleteFunc(left, func(subject string) bool { return slices.Contains(cause.subjects, subject) })
		if len(left) == before {
			continue
		}
		if !slices.Equal(cause.Rows[len(cause.Rows)-1], row) {
			cause.Rows = append(cause.Rows, row)
		}
		cause.Targets = lists.Sorted(slices.Concat(cause.Targets, found.Targets))
	}
	if len(left) == 0 {
		return
	}
	if c.byPlace == nil {
		c.byPlace = map[string][]*Cause{}
	}
	cause := &Cause{Finding: found, Rows: []Row{row}, subjects: left}
	c.List, c.byPlace[place] = append(c.List, cause), append(c.byPlace[place], cause)
}

// IsOwn reports whether the tree's own configuration has the fault.
func (c *Cause) IsOwn() bool { return len(c.Rows[0]) == 0 }

// Breaks reports whether a row has the fault.
func (c *Cause) Breaks(row Row) bool {
	return slices.ContainsFunc(c.Rows, func(broken Row) bool { return slices.Equal(broken, row) })
}

// OwnSymbols returns those of the finding's symbols that no other cause accounts for.
func (c *Cause) OwnSymbols() []string {
	if len(c.Symbols) == 0 {
		return nil
	}
	return c.subjects
}

// Matches reports whether a finding is this fault, though its lines may have moved.
func (c *Cause) Matches(found *finding.Finding) bool {
	return c.Rule == found.Rule && overlap(c.subjects, subjectsOf(found)) && overlap(c.Targets, found.Targets)
}

// Alike reports whether a finding says no more than an earlier one, though its lines may have moved.
func Alike(earlier, later *finding.Finding) bool {
	known := subjectsOf(earlier)
	return earlier.Phase == later.Phase && !slices.ContainsFunc(subjectsOf(later), func(subject string) bool { return !slices.Contains(known, subject) })
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
}

func placeOf(found *finding.Finding) string {
	return fmt.Sprint(found.Rule, found.Severity, found.Phase, found.Location)
}

// subjectsOf leaves out the targets, with which a message starts, since options add and remove those.
func subjectsOf(found *finding.Finding) []string {
	if len(found.Symbols) > 0 {
		return slices.Clone(found.Symbols)
	}
	_, reason, _ := strings.Cut(found.Message, ": ")
	return []string{fmt.Sprint(found.Libraries, reason)}
}
