package rules

import (
	"fmt"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/prose"
)

// readable lists symbols demangled, as many as fit a few lines.
func readable(symbols []string) string {
	const room = 240
	var names []string
	length := 0
	for _, symbol := range symbols {
		name := cxxname.Readable(symbol)
		if length += len(name); length > room && len(names) > 0 {
			return strings.Join(names, ", ") + fmt.Sprintf(" and %d more", len(symbols)-len(names))
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

// subject names a group's one symbol, or counts them.
func (g group) subject() string {
	symbols := g.symbols()
	if len(symbols) == 1 {
		return cxxname.Readable(symbols[0])
	}
	return prose.Count(len(symbols), "symbol")
}

// verb agrees with subject.
func (g group) verb(one, many string) string {
	if len(g.symbols()) == 1 {
		return one
	}
	return many
}

func (g group) it() string { return g.verb("it", "them") }

// definesIt says where the group's symbols are.
func (q *inquiry) definesIt(p *provider, g group) string {
	return q.definedBy(p) + " defines " + g.it() + "."
}

// uses says who needs the group's symbols.
func (q *inquiry) uses(g group) string {
	users := distinct(g, func(f *failure) string { return q.userName(f.origin) })
	verb := " uses "
	if len(users) > 1 {
		verb = " use "
	}
	return prose.List(users, 3) + verb + readable(sorted(g.symbols()))
}

func nameOf(target *graph.Target) string {
	if target == nil {
		return ""
	}
	return target.Name
}

func names(targets []*graph.Target) []string {
	return distinct(targets, func(t *graph.Target) string { return t.Name })
}

// chain draws a path as "a -PRIVATE-> b -PUBLIC-> c".
func chain(path graph.Path) string {
	if len(path) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString(path[0].From.Name)
	for _, edge := range path {
		fmt.Fprintf(&text, " -%s-> %s", edge.Visibility, edge.To.Name)
	}
	return text.String()
}

// definedBy says where the provider's definition is.
func (q *inquiry) definedBy(p *provider) string {
	switch {
	case p.unit != nil:
		return p.target.Name + " (" + q.Plan.Relative(p.unit.Source) + ")"
	case p.target != nil && !p.target.Type.IsRaw():
		return p.target.Name + " (" + q.Plan.Relative(p.path) + ")"
	}
	return q.Plan.Relative(p.path)
}
