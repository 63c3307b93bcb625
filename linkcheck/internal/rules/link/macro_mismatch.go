package link

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/compiler"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/replay"
)

// macroSwitch is an #if, in a header that two units share, on a macro that their commands define differently.
type macroSwitch struct {
	macro string
	at    sourceLine
	// words are the identifiers in all of its branches.
	words map[string]bool
}

// diagnoseMacroSignature is diagnoseMacros where the other side defines the function with another signature.
func diagnoseMacroSignature(p *pass, f *failure) *cause {
	for _, miss := range nearMisses(p, f) {
		ours, theirs := identifier().FindAllString(cxxname.Readable(f.Symbol), -1), identifier().FindAllString(cxxname.Readable(miss.name), -1)
		differing := slices.DeleteFunc(slices.Concat(ours, theirs), func(word string) bool { return slices.Contains(ours, word) && slices.Contains(theirs, word) })
		if why := p.macroCause(f, miss.Unit, append(differing, cxxname.Base(f.Symbol)), miss.name); why != nil {
			return why
		}
	}
	return nil
}

// diagnoseMacros finds a header that gives the symbol another name, or none, in a library of the link.
func diagnoseMacros(p *pass, f *failure) *cause {
	if !f.LacksSymbol() || len(p.Providers.Compiled()[f.Symbol]) > 0 {
		return nil
	}
	for _, product := range p.Prerequisites(f.Home.Target) {
		if product.Target == f.Origin.Target {
			continue
		}
		for _, unit := range product.Units {
			if why := p.macroCause(f, unit, cxxname.Parts(f.Symbol), ""); why != nil {
				return why
			}
		}
	}
	return nil
}

// macroCause needs a switch that has one of the words. Unless instead is known, the definer must define a name in it.
func (p *pass) macroCause(f *failure, definer *build.Unit, words []string, instead string) *cause {
	user := p.unitOf(f)
	if user == nil || definer == nil {
		return nil
	}
	for _, s := range memo.Get(&p.switches, [2]*build.Unit{user, definer}, func() []macroSwitch { return p.switchesBetween(user, definer) }) {
		if !slices.ContainsFunc(words, func(word string) bool { return s.words[word] }) {
			continue
		}
		other := cmp.Or(instead, p.definedIn(definer, s, f.Symbol))
		if other != "" || p.Sources.DefinitionIn(definer.Source, f.Symbol) > 0 {
			return &cause{key: keyOf(s.macro, s.at.file), describe: func(g group) diagnostic { return describeMacro(p, g, s, user, definer, other) }}
		}
	}
	return nil
}

// definedIn returns a symbol of a unit that a switch could have made of the wanted one, or "".
func (p *pass) definedIn(unit *build.Unit, s macroSwitch, wanted string) string {
	for _, symbol := range cmp.Or(p.Objects.Peek(unit), &objfile.Object{}).Symbols {
		base := cxxname.Base(symbol.Name)
		if symbol.Kind != objfile.Undefined && (base == cxxname.Base(wanted) || s.words[base] && s.words["define"] && s.words[cxxname.Base(wanted)]) {
			return symbol.Name
		}
	}
	return ""
}

func macrosOf(unit *build.Unit) map[string]string {
	macros := map[string]string{}
	for _, define := range replay.Scanned(unit).Defines {
		// CMake's own macro for a library's sources only ever changes visibility.
		if name, _, _ := strings.Cut(define, "="); !strings.HasSuffix(name, "_EXPORTS") {
			macros[name] = define
		}
	}
	return macros
}

var conditional = memo.Regexp(`^\s*#\s*(if|elif|endif)`)

func (p *pass) switchesBetween(user, definer *build.Unit) (switches []macroSwitch) {
	ours, theirs := macrosOf(user), macrosOf(definer)
	if maps.Equal(ours, theirs) {
		return nil
	}
	for _, header := range p.ownHeaders(user) {
		if !slices.Contains(p.ownHeaders(definer), header) {
			continue
		}
		var open []macroSwitch
		for i, line := range strings.Split(p.Objects.Text(header), "\n") {
			words, directive := identifier().FindAllString(compiler.StripComments(line), -1), conditional().FindStringSubmatch(line)
			if directive != nil && directive[1] == "if" {
				open = append(open, macroSwitch{at: sourceLine{header, i + 1}, words: map[string]bool{}})
			}
			last := len(open) - 1
			for _, word := range words {
				if directive != nil && last >= 0 && ours[word] != theirs[word] {
					open[last].macro = word
				}
				for _, s := range open {
					s.words[word] = s.macro != ""
				}
			}
			if directive != nil && directive[1] == "endif" && last >= 0 {
				if open[last].macro != "" {
					switches = append(switches, open[last])
				}
				open = open[:last]
			}
		}
	}
	return switches
}

func describeMacro(p *pass, g group, s macroSwitch, user, definer *build.Unit, instead string) diagnostic {
	compiled, _ := p.ObjectAt(definer.Object)
	library, caller := compiled.Product.Target, g[0].Origin.Target
	has := func(unit *build.Unit) string { return "with " + cmp.Or(macrosOf(unit)[s.macro], "no "+s.macro) }
	d := diagnostic{
		reason: caller.Name + " and " + library.Name + " see " + p.Plan.Relative(s.at.file) + " under different definitions of " + s.macro,
		at:     definitionOf(library), places: p.related(s.at, "depends on "+s.macro),
		notes: []string{p.uses(g), p.Plan.Relative(user.Source) + " is compiled " + has(user) + ", and " + p.Plan.Relative(definer.Source) + " " + has(definer) + "."},
		fixes: []fix{newFix("define " + s.macro + " PUBLIC on " + library.Name + ", and nowhere else")},
	}
	if instead != "" {
		d.notes = append(d.notes, library.Name+" defines "+cxxname.Readable(instead)+" instead.")
	}
	if source := p.Commands.SourceOf(library, s.macro); source.Owner == library && source.Stack[0].Command == "target_compile_definitions" {
		d.at = source.Blame
		d.fixes = slices.Insert(d.fixes, 0, newFix("make "+s.macro+" PUBLIC in "+library.Name, patch.Rescope{Stack: source.Stack, Item: source.Item, To: graph.Public}))
	} else if source := p.Commands.SourceOf(caller, s.macro); source.Stack != nil {
		d.at = source.Blame
	}
	return d
}

// diagnoseDebugContainers finds libstdc++'s debug mode on one side, where containers are other types.
func diagnoseDebugContainers(p *pass, f *failure) *cause {
	const macro, namespace = "_GLIBCXX_DEBUG", "St7__debug"
	why := nearMissCause(p, f, func(name string) bool {
		return strings.Contains(name, namespace) != strings.Contains(f.Symbol, namespace) && strings.Contains(name, "St") && strings.Contains(f.Symbol, "St")
	}, "only one side is compiled with "+macro+", which changes the standard containers",
		"define "+macro+" for both or for neither; _GLIBCXX_ASSERTIONS checks bounds and changes no type")
	if why == nil {
		return nil
	}
	return &cause{key: keyOf(macro, why.key), describe: func(g group) diagnostic {
		d := why.describe(g)
		if source := p.Commands.SourceOf(f.Home.Target, macro); source.Stack != nil {
			d.at = source.Blame
		}
		return d
	}}
}
