package link

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/finding"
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
static, inline, under an #if, in another program or in an external project, or has nearly the name. It
also knows a vtable without its key function, a member that is only declared, a template that is not
instantiated, a header that two targets see under different macros, a class that moc has not seen,
device code with no device link, and a program with no main. Otherwise it says that no cause is known.`,
}, unexplained}

// unexplained accepts any failure, and so comes last.
func unexplained(p *pass, f *failure) *cause {
	if definers := p.Providers.Compiled()[f.Symbol]; len(definers) > 0 && f.Symbol != "main" {
		provider := &definers[0]
		return &cause{key: keyOf(originKey(f), provider.Key()), describe: func(g group) diagnostic { return describeUnlinkable(p, g, provider) }}
	}
	// Symbols share a finding only if the same hint is true of them all.
	hint, advice := undefinedHint(p, f)
	return &cause{key: keyOf(p.cluster(f), "", hint), describe: func(g group) diagnostic {
		d := diagnostic{
			reason: "nothing defines " + g.subject(), at: definitionOf(f.Origin.Target),
			notes: []string{p.uses(g), lookup.Chain(p.Routes.Path(f.Link.Target, f.Origin.Target)), hint},
		}
		if advice == "" {
			advice = cmp.Or(p.pointAtNearNames(&d, g), p.pointAtDeclaration(&d, g))
		} else if at := p.inHeader(p.unitOf(f), f.Symbol, anyRole); at != nil {
			d.places = []finding.Related{{Message: "declares " + cxxname.Readable(f.Symbol), Location: *at}}
		}
		if hint == "" && advice == "" {
			d.notes = append(d.notes, "No cause is known: no source of the project, and no library that this link could take, has "+g.it()+".")
		}
		d.fixes = []fix{newFix(cmp.Or(advice, "define "+g.it()+", or install and link the library that does"))}
		return d
	}}
}

// pointAtNearNames adds the definitions that may be the missing ones renamed, and returns advice or "".
func (p *pass) pointAtNearNames(d *diagnostic, g group) (advice string) {
	symbols := g.symbols()
	for _, symbol := range symbols[:min(len(symbols), mostPlaces)] {
		if miss := p.nearestName(g[0], symbol); miss.Unit != nil {
			d.notes = append(d.notes, p.Providers.Describe(&miss.Provider)+" defines "+cxxname.Readable(miss.name)+", which nothing in this link uses. Was it renamed?")
			d.at, d.places = definitionOf(miss.Target), append(d.places, p.definitionIn(miss.Unit, miss.name, "defines "+cxxname.Readable(miss.name))...)
			advice = "give the definition and its users the same name"
		}
	}
	return advice
}

// nearestName searches the link's own targets for an unused definition with nearly the name.
func (p *pass) nearestName(f *failure, symbol string) (best nearMiss) {
	wanted := cxxname.Parts(symbol)
	base, ld := wanted[len(wanted)-1], f.Home.Replay()
	if symbol == "main" || cxxname.IsClassData(symbol) || ld == nil {
		return best
	}
	least := len(base)/5 + 1
	for _, product := range p.Prerequisites(f.Home.Target) {
		for _, unit := range product.Units {
			for _, s := range cmp.Or(p.Objects.Peek(unit), &objfile.Object{}).Symbols {
				if s.Kind == objfile.Undefined || s.Weak || cxxname.IsMangled(s.Name) != cxxname.IsMangled(symbol) || len(wanted) > 1 && !strings.Contains(s.Name, wanted[len(wanted)-2]) {
					continue
				}
				if distance := nameDistance(base, cxxname.Base(s.Name)); distance > 0 && distance < least && ld.Resolve(s.Name, "").Referrer.Input == nil {
					best, least = nearMiss{s.Name, lookup.Provider{Target: product.Target, Unit: unit}}, distance
				}
			}
		}
	}
	return best
}

// nameDistance counts a word that is added at either end as one edit.
func nameDistance(a, b string) int {
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(a) > 4 && (strings.HasPrefix(b, a+"_") || strings.HasSuffix(b, "_"+a)) {
		return 1
	}
	return levenshtein.ComputeDistance(a, b)
}

// pointAtDeclaration adds where the project declares the first symbol, and returns advice or "".
func (p *pass) pointAtDeclaration(d *diagnostic, g group) string {
	f := g[0]
	at, parts := p.inHeader(p.unitOf(f), f.Symbol, anyRole), cxxname.Parts(f.Symbol)
	if at == nil || cxxname.IsClassData(f.Symbol) {
		return ""
	}
	name := cxxname.Readable(f.Symbol)
	d.places = append(d.places, finding.Related{Message: "declares " + name, Location: *at})
	if len(parts) > 1 && !strings.Contains(name, "(") {
		d.notes = append(d.notes, name+" is declared in "+at.File+". A static data member needs a definition too, unless it is inline.")
		return "define " + name + " in one source, or from C++17 on declare it inline"
	}
	d.notes = append(d.notes, name+" is declared in "+at.File+", and no source defines it.")
	return "define " + g.it() + ", or remove the declaration and its uses"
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
	if object := p.Objects.Peek(provider.Unit); provider.Target.Type == graph.Executable && f.Home.Target.Type == graph.Executable && object != nil && object.Definition("main") == nil {
		d.fixes = append(d.fixes, p.addSource(g, provider.Unit.Source)...)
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
		if at := unlistedDefinition(p, f.Symbol, func(file string) bool { return externalProjectOf(p, file) != "" }); at.line > 0 {
			project := externalProjectOf(p, at.file)
			return p.Plan.Relative(at.file) + " appears to have the code, but belongs to the external project " + project + ".",
				"link the library that " + project + " builds from it"
		}
		if unit, at := p.compiledText(f); unit != nil {
			return leftOutOf(p, unit, at, f.Symbol)
		}
		if at := p.definitionInHeader(f); at.line > 0 {
			return leftOutOf(p, p.unitOf(f), at, f.Symbol)
		}
	}
	return "", ""
}

// leftOutOf says why a definition that is in a unit's text is not in its object.
func leftOutOf(p *pass, unit *build.Unit, at sourceLine, symbol string) (hint, advice string) {
	shown, lines := p.Plan.Relative(at.file), strings.Split(p.Objects.Text(at.file), "\n")
	for _, seen := range p.Objects.Scanner.Sightings(replay.Scanned(unit), cxxname.Base(symbol)) {
		if seen.File == at.file && seen.Line == at.line && seen.SkippedBy > 0 && seen.SkippedBy <= len(lines) {
			return fmt.Sprintf("%s has the definition, but %q on line %d leaves it out.", shown, strings.TrimSpace(lines[seen.SkippedBy-1]), seen.SkippedBy),
				"give the definition and its users the same condition"
		}
	}
	words := identifier().FindAllString(p.linesOf(at, 2), -1)
	switch inline := slices.ContainsFunc(words, func(word string) bool { return strings.Trim(word, "_") == "inline" }); {
	case inline && unit.Language == "C":
		return shown + " has the definition, but as inline. In C that makes no symbol, so a call that is not inlined fails.",
			"make it static inline, or declare it extern inline in one source"
	case inline && at.file == unit.Source:
		return shown + " has the definition, but as inline, so that other sources get no symbol.", "remove inline, or move the definition into the header"
	case slices.Contains(words, "constexpr") && slices.Contains(words, "static") && !strings.Contains(cxxname.Readable(symbol), "("):
		return shown + " has it as a static constexpr member. Before C++17 that is no definition, and binding a reference to it needs one.",
			"define it outside the class in one source, or compile as C++17"
	case at.file != unit.Source:
		return "", ""
	}
	return shown + " seems to have the definition, but its object does not.", "look for an #if or a namespace around the definition"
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
