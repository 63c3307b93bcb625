package link

import (
	"fmt"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/lookup"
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
func (p *pass) definesIt(provider *lookup.Provider, g group) string {
	return p.Providers.Describe(provider) + " defines " + g.it() + "."
}

// uses says who needs the group's symbols.
func (p *pass) uses(g group) string {
	users := lists.Distinct(g, func(f *failure) string { return p.UserName(f.Origin) })
	verb := " uses "
	if len(users) > 1 {
		verb = " use "
	}
	return prose.List(users, 3) + verb + readable(lists.Sorted(g.symbols()))
}

func names(targets []*graph.Target) []string {
	return lists.Distinct(targets, func(t *graph.Target) string { return t.Name })
}
