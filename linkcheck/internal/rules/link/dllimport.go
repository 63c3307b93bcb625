package link

import (
	"cmp"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/compiler"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/replay"
)

var dllimportMismatch = rule{&diag.Rule{
	Name:    "dllimport-mismatch",
	Command: diag.Check,
	Summary: "On Windows, a symbol is declared dllimport but is in no DLL, or a DLL's variable is declared without it.",
	Explanation: `Code that sees dllimport asks for __imp_NAME, which only a DLL's import library has. Headers usually say
dllimport unless a macro such as FOO_STATIC is defined, so that macro must reach every user of the archive.
The reverse, a DLL's variable used without dllimport, fails only with --disable-auto-import.`,
}, diagnoseDllimport}

func diagnoseDllimport(p *pass, f *failure) *cause {
	if !p.Plan.ForWindows || !f.LacksSymbol() || f.Home.Replay() == nil {
		return nil
	}
	if !f.Imported {
		return diagnoseNotImported(p, f)
	}
	provider := p.linkedStatically(f)
	if provider == nil {
		return nil
	}
	return &cause{key: provider.Key(), describe: func(g group) diagnostic { return describeDllimport(p, g, provider) }}
}

// linkedStatically finds the definition among the link's objects and archives, unless an import library has it too.
func (p *pass) linkedStatically(f *failure) (found *lookup.Provider) {
	for _, in := range f.Home.Inputs() {
		object, _ := in.File.(*objfile.Object)
		if archive, ok := in.File.(*objfile.Archive); ok {
			if archive.Definer(f.Spelled()) != nil {
				return nil
			}
			object = archive.Definer(f.Symbol)
		}
		if found == nil && object != nil && object.Definition(f.Symbol) != nil {
			found = &lookup.Provider{Target: p.Libraries.TargetOf(in), Path: in.Path}
			if compiled, ok := p.ObjectAt(object.Path); ok {
				found.Target, found.Unit = compiled.Product.Target, compiled.Unit
			}
		}
	}
	return found
}

func describeDllimport(p *pass, g group, provider *lookup.Provider) diagnostic {
	f, library := g[0], provider.Target
	name := cmp.Or(lookup.NameOf(library), p.FileName(provider.Path))
	d := diagnostic{
		reason: g.subject() + g.verb(" is", " are") + " declared dllimport, but " + name + " is linked statically", at: p.edgeTo(f.Home.Target, library),
		notes: []string{p.uses(g), p.definesIt(provider, g), "With dllimport the code asks for " + objfile.ImportPrefix + "NAME, which only a DLL's import library has."},
	}
	if library == f.Home.Target {
		d.reason = g.subject() + g.verb(" is", " are") + " declared dllimport, but " + name + " defines " + g.it() + " itself"
	}
	advice := newFix("have the header leave out dllimport where " + name + " is linked statically")
	at, macros := p.dllimportSwitch(f)
	if at.line == 0 {
		d.fixes = []fix{advice}
		return d
	}
	d.places = p.related(at, "says dllimport")
	for _, macro := range macros {
		source := p.Commands.SourceOf(f.Origin.Target, macro)
		if macrosOf(p.unitOf(f))[macro] != "" && source.Stack != nil {
			d.at, advice = source.Blame, newFix("define "+macro+" only where "+name+" is a DLL")
		} else if strings.Contains(strings.ToUpper(macro), "STATIC") {
			p.shareStaticMacro(&d, g, provider, macro)
		}
	}
	d.fixes = append(d.fixes, advice)
	return d
}

// shareStaticMacro has the macro that turns dllimport off reach the library's users.
func (p *pass) shareStaticMacro(d *diagnostic, g group, provider *lookup.Provider, macro string) {
	d.notes = append(d.notes, p.UserName(g[0].Origin)+" is compiled without "+macro+".")
	owners := lists.Distinct(g, func(f *failure) *graph.Target { return f.Origin.Target })
	if library := provider.Target; library != nil && !library.Type.IsRaw() {
		if source := p.Commands.SourceOf(library, macro); source.Owner == library && source.Stack[0].Command == "target_compile_definitions" {
			d.at = lookup.Blame{Stack: source.Stack, Item: source.Item, Keyword: true, Label: "stops here"}
			d.fixes = append(d.fixes, newFix("make "+macro+" PUBLIC in "+library.Name, patch.Rescope{Stack: source.Stack, Item: source.Item, To: graph.Public}))
		}
		// The same command may make a DLL in another configuration.
		if library.Imported || p.editor.FixesType(library) {
			d.fixes = append(d.fixes, newFix("define "+macro+" for whatever links "+library.Name, patch.AddDefinition{Target: library, Macro: macro}))
		} else {
			d.fixes = append(d.fixes, newFix("define "+macro+" for whatever links "+library.Name+" as an archive",
				patch.AddDefinition{Target: library, Macro: "$<$<STREQUAL:$<TARGET_PROPERTY:" + library.Name + ",TYPE>,STATIC_LIBRARY>:" + macro + ">"}))
		}
		return
	}
	each := newFix("define " + macro + " where " + p.FileName(provider.Path) + " is used")
	for _, owner := range owners {
		each.changes = append(each.changes, patch.AddDefinition{Target: owner, Macro: macro})
	}
	d.fixes = append(d.fixes, each)
}

var importMacro = memo.Regexp(`^\s*#\s*define\s+(\w+).*dllimport`)

// dllimportSwitch finds the #define that puts dllimport on the symbol's declaration, and the macros of the #ifs around it.
func (p *pass) dllimportSwitch(f *failure) (at sourceLine, macros []string) {
	unit := p.unitOf(f)
	if unit == nil {
		return at, nil
	}
	declaring := p.filesNaming(unit, cxxname.Base(f.Symbol))
	for _, header := range p.filesNaming(unit, "dllimport") {
		var open [][]string
		for i, line := range strings.Split(p.Objects.Text(header), "\n") {
			line = compiler.StripComments(line)
			switch directive, last := conditional().FindStringSubmatch(line), len(open)-1; {
			case directive == nil:
			case directive[1] == "if":
				open = append(open, identifier().FindAllString(line, -1)[1:])
			case last >= 0 && directive[1] == "elif":
				open[last] = append(open[last], identifier().FindAllString(line, -1)[1:]...)
			case last >= 0:
				open = open[:last]
			}
			if m := importMacro().FindStringSubmatch(line); m != nil && slices.ContainsFunc(declaring, func(file string) bool {
				return file != unit.Source && strings.Contains(p.Objects.Text(file), m[1])
			}) {
				return sourceLine{header, i + 1}, lists.Unique(slices.Concat(open...))
			}
		}
	}
	return at, nil
}

// filesNaming lists the files of a unit that have a word, the project's own first.
func (p *pass) filesNaming(unit *build.Unit, word string) []string {
	var files []string
	for _, seen := range p.Objects.Scanner.Sightings(replay.Scanned(unit), word) {
		files = append(files, seen.File)
	}
	headers, _ := p.Plan.History.Headers(unit)
	for _, header := range slices.Concat(p.ownHeaders(unit), headers) {
		if strings.Contains(p.Objects.Text(header), word) {
			files = append(files, header)
		}
	}
	return lists.Unique(files)
}

// diagnoseNotImported finds a DLL's variable that the linker may not import by itself.
func diagnoseNotImported(p *pass, f *failure) *cause {
	const option = "disable-auto-import"
	in := passedArchive(f)
	if in == nil || !slices.ContainsFunc(f.Home.Link.Args, func(arg string) bool { return strings.Contains(arg, option) }) {
		return nil
	}
	if archive, ok := in.File.(*objfile.Archive); ok && archive.Definer(f.Symbol) != nil {
		return nil
	}
	return &cause{key: keyOf(option, originKey(f)), describe: func(g group) diagnostic {
		return diagnostic{
			reason: g.subject() + g.verb(" is", " are") + " in a DLL, but not declared dllimport", at: p.Commands.SourceOf(f.Home.Target, option).Blame,
			notes: []string{p.uses(g), "With --" + option + " the linker reaches a DLL's variable only through dllimport."},
			fixes: []fix{newFix("declare " + g.it() + " __declspec(dllimport) for the DLL's users, or leave out the option")},
		}
	}}
}
