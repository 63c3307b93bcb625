package patch

import (
	"slices"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph"
)

// LinkAll adds an item inside the loop or function that makes some targets. They must be all that it makes.
type LinkAll struct {
	Targets []*graph.Target
	Item    string
}

// MadeTogether returns the targets that one command of the project's own makes, this one among them.
func (e *Editor) MadeTogether(target *graph.Target) []*graph.Target {
	if len(target.Defined) == 0 || !e.Owns(target.Defined[0].File) {
		return nil
	}
	return e.byDefinition()[target.Defined[0]]
}

func (e *Editor) indexDefinitions() map[graph.Frame][]*graph.Target {
	made := map[graph.Frame][]*graph.Target{}
	for _, target := range e.tree.Graph.Targets() {
		if len(target.Defined) > 0 {
			made[target.Defined[0]] = append(made[target.Defined[0]], target)
		}
	}
	return made
}

func (c LinkAll) describe(e *Editor) string {
	return "add " + quote(c.Item) + " to the libraries of each target made" + e.at(c.Targets[0].Defined)
}

func (c LinkAll) apply(p *plan) bool {
	first := c.Targets[0]
	item, needs := p.guard(quote(c.Item), first, first.Defined)
	return needs == nil && p.addWhereMade(first, linkLibraries, item, func(name string) []statement {
		return linkStatements(first, name, graph.Private, item, false)
	})
}

// CompileInAll is LinkAll for a source file.
type CompileInAll struct {
	Targets []*graph.Target
	Path    string
}

func (c CompileInAll) describe(e *Editor) string {
	return "add " + e.tree.Relative(c.Path) + " to the sources of each target made" + e.at(c.Targets[0].Defined)
}

func (c CompileInAll) apply(p *plan) bool {
	add := addSourceCommand{c.Targets[0], c.Path}
	// A relative path must mean the same file to them all.
	return !slices.ContainsFunc(c.Targets, func(t *graph.Target) bool { return t.Dir != add.target.Dir }) &&
		p.addWhereMade(add.target, "target_sources", add.spelling(), func(name string) []statement { return []statement{add.statement(name)} })
}

// addWhereMade extends a command that stands in the same block as a target's definition, or else adds one there.
func (p *plan) addWhereMade(target *graph.Target, command, item string, statements func(name string) []statement) bool {
	definition, ok := p.callAt(target.Defined[0])
	if !ok || len(definition.Args) == 0 || p.Condition != "" {
		return false
	}
	for _, c := range p.callsIn([]string{definition.path}, func(c *listfile.Command) bool {
		return c.Is(command) && c.Block == definition.Block && c.Start > definition.Start && len(c.Args) > 0 && c.Args[0].Value == definition.Args[0].Value
	}) {
		at := lastSection(c.Command, string(graph.Private))
		if !slices.ContainsFunc(c.Args, isScope) {
			at = len(c.Args) - 1
		}
		if at >= 0 {
			p.draft(c).insertAfter(at, item)
			return true
		}
	}
	a := anchor{call: definition, direct: true}
	p.add(a, statements(p.nameAt(a, target))...)
	return true
}
