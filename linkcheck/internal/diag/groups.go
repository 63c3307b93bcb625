package diag

import "linkgraph/linkcheck/finding"

// Key is the same for the failures that make one finding.
type Key struct {
	Rule     *Rule
	Severity finding.Severity
	Phase    finding.Phase
	// Cause is the rule's own name for what is at fault, such as a library's path.
	Cause string
}

// Groups holds one T for each finding in the making. The zero value is empty.
type Groups[T any] struct {
	// List is in the order of first use.
	List  []*T
	byKey map[Key]*T
}

// Get returns the group with a key, and whether it has just been added.
func (g *Groups[T]) Get(key Key) (group *T, isNew bool) {
	if group = g.byKey[key]; group != nil {
		return group, false
	}
	if g.byKey == nil {
		g.byKey = map[Key]*T{}
	}
	group = new(T)
	g.byKey[key], g.List = group, append(g.List, group)
	return group, true
}

// Has reports whether there is a group with a key.
func (g *Groups[T]) Has(key Key) bool { return g.byKey[key] != nil }
