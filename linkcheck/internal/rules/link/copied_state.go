package link

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
	"linkgraph/linkcheck/internal/replay"
)

var copiedState = &diag.Rule{
	Name:    "copied-state",
	Command: diag.Check,
	Summary: "One program gets several copies of an archive's variables.",
	Explanation: `Each shared library that links an archive takes its own copy of the members. If the copies are not
exported, each keeps its own registry, counter or singleton. That links, and is sometimes meant, so it is
a note that only --tidy gives.`,
}

// stateCopies is one archive's variables, and where they are more than once.
type stateCopies struct {
	archive                      *graph.Target
	programs, holders, variables []string
}

// CopiedState returns a note for each archive whose variables one of the selected programs has twice. nil selects all.
func CopiedState(project lookup.Project, editor *patch.Editor, selected map[string]bool) (notes []finding.Finding) {
	p := &pass{Project: project, editor: editor}
	var groups diag.Groups[stateCopies]
	for _, program := range p.Links {
		if !program.Module.Program || program.Process == nil || selected != nil && !selected[program.Target.Name] {
			continue
		}
		holders := p.holdersIn(program)
		for _, pull := range slices.SortedFunc(maps.Keys(holders), func(a, b heldMember) int { return strings.Compare(a.object.Path, b.object.Path) }) {
			if variables := privateVariables(pull.object, holders[pull]); len(holders[pull]) > 1 && len(variables) > 0 {
				copies, _ := groups.Get(diag.Key{Cause: pull.archive.Name})
				copies.archive, copies.programs, copies.variables = pull.archive, append(copies.programs, program.Target.Name), append(copies.variables, variables...)
				copies.holders = append(copies.holders, lists.Distinct(holders[pull], func(link *replay.Link) string { return link.Target.Name })...)
			}
		}
	}
	for _, copies := range groups.List {
		name, programs := copies.archive.Name, lists.Sorted(copies.programs)
		found := finding.Finding{
			Severity: finding.Note, Phase: finding.Load, Targets: programs, Symbols: lists.Sorted(copies.variables),
			Message: fmt.Sprintf("%s will have more than one copy of the variables of %s", prose.List(programs, 3), name),
			Notes:   []string{fmt.Sprintf("%s each have their own %s.", prose.List(lists.Sorted(copies.holders), 4), readable(lists.Sorted(copies.variables)))},
			Fixes:   p.writeFixes([]fix{newFix("make " + name + " a shared library, or link it into one library that exports it")}),
		}
		p.locate(&found, diagnostic{at: definitionOf(copies.archive)})
		notes = append(notes, copiedState.Finding(found))
	}
	return notes
}

type heldMember struct {
	archive *graph.Target
	object  *objfile.Object
}

// holdersIn gives, for each member of a named archive, the links in a program's process that take it.
func (p *pass) holdersIn(program *replay.Link) map[heldMember][]*replay.Link {
	holders := map[heldMember][]*replay.Link{}
	for _, link := range lists.Distinct(program.Process.Objects, func(object *loader.Object) *replay.Link { return p.LinkOf(p.LoadedUser(object).Target) }) {
		for _, pull := range cmp.Or(link.Replay(), &linker.Link{}).Pulls() {
			if archive := p.Libraries.TargetOf(pull.Member.Input); archive != nil {
				member := heldMember{archive, pull.Member.Object}
				holders[member] = append(holders[member], link)
			}
		}
	}
	return holders
}

// privateVariables returns those that the loader will not merge. Static ones are merged in effect, if all the code that
// can use them is exported.
func privateVariables(member *objfile.Object, holders []*replay.Link) (variables []string) {
	hidden := func(s objfile.Symbol) bool {
		return s.Kind != objfile.Undefined && slices.ContainsFunc(holders, func(link *replay.Link) bool { return !link.Module.Defines(s.Name) })
	}
	hidesCode := slices.ContainsFunc(member.Symbols, func(s objfile.Symbol) bool { return !s.Weak && hidden(s) })
	for name, global := range member.Variables() {
		if !runtimeVariable().MatchString(name) && (global == nil && hidesCode || global != nil && hidden(*global)) {
			variables = append(variables, name)
		}
	}
	return variables
}

var runtimeVariable = memo.Regexp(`^(_ZSt|_ZGV|DW\.ref\.|__gcov|\.L)`)
