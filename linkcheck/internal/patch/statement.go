package patch

import (
	"slices"
	"strings"

	"linkgraph/graph"
)

// statement is a command to add. Its arguments are already quoted.
type statement struct {
	name string
	args []string
}

func (s statement) String() string { return s.name + "(" + strings.Join(s.args, " ") + ")" }

func toAdd(statements ...statement) string {
	var lines []string
	for _, s := range statements {
		lines = append(lines, s.String())
	}
	return "add " + strings.Join(lines, " and ")
}

func appendProperty(target, property, value string) statement {
	return statement{"set_property", []string{"TARGET", target, "APPEND", "PROPERTY", property, value}}
}

// condition returns the test that a command under the anchor needs, or "".
func (a anchor) condition() string {
	var tests []string
	for _, target := range a.needs {
		tests = append(tests, "TARGET "+quoteExpanded(target.Name))
	}
	if a.test != "" && len(tests) > 0 {
		return strings.Join(tests, " AND ") + " AND (" + a.test + ")"
	}
	return strings.Join(tests, " AND ") + a.test
}

// nameAt spells a target as the anchor does, which may be ${PROJECT_NAME}.
func (e *Editor) nameAt(a anchor, target *graph.Target) string {
	isAnchor := func(stack graph.Stack) bool { return len(stack) > 0 && stack[0] == a.frame() }
	links := a.Is(linkLibraries) && slices.ContainsFunc(e.edgesFrom(target), func(edge *graph.Edge) bool { return isAnchor(edge.Stack) })
	if a.direct && len(a.Args) > 0 && (links || isAnchor(target.Defined)) {
		return a.text[a.Args[0].Start:a.Args[0].End]
	}
	return quoteExpanded(target.Name)
}

// add puts statements under an anchor, in the indentation and case of its neighbours.
func (p *plan) add(a anchor, statements ...statement) {
	indent, _ := indentAt(a.text, a.Start)
	shouts := a.Name == strings.ToUpper(a.Name)
	if file, err := p.source(a.path).parsed(); err == nil && !a.direct {
		// A wrapper's name says nothing about how the author writes CMake's own commands.
		shouts = shouts && file.Commands[0].Name == strings.ToUpper(file.Commands[0].Name)
	}
	line := func(indent string, s statement) string {
		if shouts {
			s.name = strings.ToUpper(s.name)
		}
		return indent + s.String()
	}
	d := p.draft(a.call)
	inner := indent
	if a.condition() != "" {
		inner += indentStep(a.text)
		d.under = append(d.under, line(indent, statement{"if", []string{a.condition()}}))
	}
	for _, s := range statements {
		d.under = append(d.under, line(inner, s))
	}
	if a.condition() != "" {
		d.under = append(d.under, line(indent, statement{name: "endif"}))
	}
}
