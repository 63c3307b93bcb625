package rules

import (
	"linkgraph/graph"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
)

var undefinedSymbol = &Rule{
	Name:    "undefined-symbol",
	Summary: "No library in the project, on the link's search path or among the compiler's runtimes offers the symbol.",
	Explanation: `This is what remains when no other rule finds a cause. The finding says so if the only definition is
static, is in another program or is in the sources of an external project, if the symbol is a vtable
whose key function has no definition, or if the program has no main.`,
	diagnose: unexplained,
}

// unexplained accepts any failure, and so comes last.
func unexplained(q *inquiry, f *failure) *cause {
	if definers := q.projectDefinitions()[f.Symbol]; len(definers) > 0 {
		p := &definers[0]
		return &cause{key: keyOf(f.originKey(), p.key()), describe: func(g group) account { return q.describeUnlinkable(g, p) }}
	}
	// Symbols share a finding only if the same hint is true of them all.
	hint, advice := q.hint(f)
	return &cause{key: keyOf(f.originKey(), "", hint), describe: func(g group) account {
		if advice == "" {
			advice = "define " + g.it() + ", or install and link the library that does"
		}
		return account{
			reason: "nothing defines " + g.subject(), at: definitionOf(f.origin.target),
			notes: []string{q.uses(g), chain(q.path(f.link.Target, f.origin.target)), hint}, remedies: []remedy{newRemedy(advice)},
		}
	}}
}

// describeUnlinkable covers a definition in a target that no edge could bring in, such as a program.
func (q *inquiry) describeUnlinkable(g group, p *provider) account {
	f := g[0]
	told := account{
		reason: g.subject() + g.verb(" is", " are") + " in nothing that can be linked", at: definitionOf(f.origin.target),
		notes: []string{
			q.uses(g), q.definedBy(p) + " defines " + g.it() + ", but does not offer " + g.it() + " to this link.",
			chain(q.path(f.link.Target, f.origin.target)),
		},
	}
	if f.link.Target.Type == graph.ModuleLibrary && f.stage == byLooseEnd && p.target.Type == graph.Executable {
		told.reason, told.notes[1] = p.target.Name+" does not export "+g.it(), q.definesIt(p, g)
		if p.symbol.Visibility == objfile.Default {
			told.remedies = []remedy{newRemedy("have "+p.target.Name+" export its symbols to the modules it loads",
				patch.SetProperty{Target: p.target, Name: "ENABLE_EXPORTS", Value: "ON"})}
		}
	}
	told.remedies = append(told.remedies, newRemedy("move the definition into a library that both targets link"))
	return told
}

func (q *inquiry) hint(f *failure) (hint, advice string) {
	switch {
	case f.Symbol == "main":
		return "None of the program's sources has a main function.", "add the source that has main, or make the target a library"
	case cxxname.IsClassData(f.Symbol):
		return "A vtable and its typeinfo are emitted with the class's first virtual function that is not inline; that function has no definition.", ""
	}
	for _, product := range q.ingredients(f.homeTarget()) {
		for _, unit := range product.Units {
			if object := q.Compiled(unit); object != nil && object.DefinesLocally(f.Symbol) {
				return q.Plan.Relative(unit.Source) + " defines " + cxxname.Readable(f.Symbol) + ", but as static.", "remove static from the definition"
			}
		}
	}
	if f.lacksSymbol() {
		if file, line := q.unlistedDefinition(f.Symbol, func(file string) bool { return q.externalProjectOf(file) != "" }); line > 0 {
			project := q.externalProjectOf(file)
			return q.Plan.Relative(file) + " appears to have the code, but belongs to the external project " + project + ".",
				"link the library that " + project + " builds from it"
		}
	}
	return "", ""
}
