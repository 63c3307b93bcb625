package link

import (
	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/replay"
)

var undefinedSymbol = rule{&diag.Rule{
	Name:    "undefined-symbol",
	Command: diag.Check,
	Summary: "No library in the project, on the link's search path or among the compiler's runtimes offers the symbol.",
	Explanation: `This is what remains when no other rule finds a cause. The finding says so if the only definition is
static, is in another program or is in the sources of an external project, if the symbol is a vtable
whose key function has no definition, or if the program has no main.`,
}, unexplained}

// unexplained accepts any failure, and so comes last.
func unexplained(p *pass, f *failure) *cause {
	if definers := p.Providers.Compiled()[f.Symbol]; len(definers) > 0 {
		provider := &definers[0]
		return &cause{key: keyOf(originKey(f), provider.Key()), describe: func(g group) diagnostic { return describeUnlinkable(p, g, provider) }}
	}
	// Symbols share a finding only if the same hint is true of them all.
	hint, advice := undefinedHint(p, f)
	return &cause{key: keyOf(originKey(f), "", hint), describe: func(g group) diagnostic {
		if advice == "" {
			advice = "define " + g.it() + ", or install and link the library that does"
		}
		return diagnostic{
			reason: "nothing defines " + g.subject(), at: definitionOf(f.Origin.Target),
			notes: []string{p.uses(g), lookup.Chain(p.Routes.Path(f.Link.Target, f.Origin.Target)), hint}, fixes: []fix{newFix(advice)},
		}
	}}
}

// describeUnlinkable covers a definition in a target that no edge could bring in, such as a program.
func describeUnlinkable(p *pass, g group, provider *lookup.Provider) diagnostic {
	f := g[0]
	d := diagnostic{
		reason: g.subject() + g.verb(" is", " are") + " in nothing that can be linked", at: definitionOf(f.Origin.Target),
		notes: []string{
			p.uses(g), p.Providers.Describe(provider) + " defines " + g.it() + ", but does not offer " + g.it() + " to this link.",
			lookup.Chain(p.Routes.Path(f.Link.Target, f.Origin.Target)),
		},
	}
	if f.Link.Target.Type == graph.ModuleLibrary && f.How == replay.Underlinked && provider.Target.Type == graph.Executable {
		d.reason, d.notes[1] = provider.Target.Name+" does not export "+g.it(), p.definesIt(provider, g)
		if provider.Symbol.Visibility == objfile.Default {
			d.fixes = []fix{newFix("have "+provider.Target.Name+" export its symbols to the modules it loads",
				patch.SetProperty{Target: provider.Target, Name: "ENABLE_EXPORTS", Value: "ON"})}
		}
	}
	d.fixes = append(d.fixes, newFix("move the definition into a library that both targets link"))
	return d
}

func undefinedHint(p *pass, f *failure) (hint, advice string) {
	switch {
	case f.Symbol == "main":
		return "None of the program's sources has a main function.", "add the source that has main, or make the target a library"
	case cxxname.IsClassData(f.Symbol):
		return "A vtable and its typeinfo are emitted with the class's first virtual function that is not inline; that function has no definition.", ""
	}
	for _, product := range p.Prerequisites(f.Home.Target) {
		for _, unit := range product.Units {
			if object := p.Objects.Peek(unit); object != nil && object.DefinesLocally(f.Symbol) {
				return p.Plan.Relative(unit.Source) + " defines " + cxxname.Readable(f.Symbol) + ", but as static.", "remove static from the definition"
			}
		}
	}
	if former := formerDefiner(p, f); former != nil && p.Objects.OfOtherConfiguration() {
		return p.Plan.Relative(former.Source) + " has the definition in the tree that was built.", "define it in this configuration too, or leave out what uses it"
	} else if former != nil {
		return p.Plan.Relative(former.Source) + " had the definition when it was last built.", "restore the definition, or change what uses it"
	}
	if f.LacksSymbol() {
		if file, line := unlistedDefinition(p, f.Symbol, func(file string) bool { return externalProjectOf(p, file) != "" }); line > 0 {
			project := externalProjectOf(p, file)
			return p.Plan.Relative(file) + " appears to have the code, but belongs to the external project " + project + ".",
				"link the library that " + project + " builds from it"
		}
	}
	return "", ""
}

// formerDefiner returns the unit that has lost the definition since the tree's object was made, or nil.
func formerDefiner(p *pass, f *failure) *build.Unit {
	for _, product := range p.Prerequisites(f.Link.Target) {
		for _, unit := range product.Units {
			if p.Objects.DefinedBefore(unit, f.Symbol) {
				return unit
			}
		}
	}
	return nil
}
