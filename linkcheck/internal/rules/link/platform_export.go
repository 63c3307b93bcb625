package link

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/platform"
	"linkgraph/linkcheck/internal/skim"
)

var platformExport = platformRule{&diag.Rule{
	Name:    "platform-export",
	Command: diag.Platform,
	Summary: "A symbol crosses the edge of a DLL that does not export it.",
	Explanation: `An ELF library exports everything by default, so an export macro that is missing, or empty on Linux, goes
unnoticed. A DLL exports what is marked dllexport or listed in a .def file. With MSVC, WINDOWS_EXPORT_ALL_SYMBOLS adds
the functions of the DLL's own sources, and their variables but not their constants. MinGW exports everything, but only from a DLL that marks nothing.`,
}, byLibrary, func(p *pass, ps problems) diagnostic {
	g, library := ps.failures(), ps[0].Library
	d := diagnostic{
		reason: fmt.Sprintf("%s does not export %s", library.Name, g.subject()), at: definitionOf(library),
		notes: []string{p.uses(g), p.definesIt(ps[0].Provider, g)}, places: p.declarations(ps),
	}
	if ps.on(platform.MinGW) && library.Type != graph.Executable {
		d.notes = append(d.notes, library.Name+" exports other symbols by name, which turns MinGW's automatic export off.")
	}
	if !ps.on(platform.MinGW) && !slices.ContainsFunc(ps, func(problem *platform.Problem) bool { return !problem.ExportAllHelps }) {
		d.fixes = []fix{newFix("export all functions of "+library.Name, patch.SetProperty{Target: library, Name: skim.ExportAll, Value: "ON"})}
	}
	mark := "a macro that is __declspec(dllexport) while " + library.Name + " is built"
	if macro := exportMacro().FindString(p.Objects.Text(ps[0].Declared.File)); macro != "" {
		mark = macro + ", which must be __declspec(dllexport) while " + library.Name + " is built"
	}
	d.fixes = append(d.fixes, newFix("mark "+g.it()+" with "+mark))
	return d
}}

var platformData = platformRule{&diag.Rule{
	Name:    "platform-data",
	Command: diag.Platform,
	Summary: "A DLL's variable is used without dllimport.",
	Explanation: `An import library has a stub for each function, but none for a variable. With MSVC its users must see it
declared dllimport, which WINDOWS_EXPORT_ALL_SYMBOLS does not do for them. MinGW's linker imports it unasked.`,
}, byLibrary, func(p *pass, ps problems) diagnostic {
	g, library := ps.failures(), ps[0].Library
	return diagnostic{
		reason: fmt.Sprintf("%s %s data of %s, and not declared dllimport", g.subject(), g.verb("is", "are"), library.Name), at: definitionOf(library),
		notes: []string{p.uses(g), p.definesIt(ps[0].Provider, g), "WINDOWS_EXPORT_ALL_SYMBOLS is not enough for variables."}, places: p.declarations(ps),
		fixes: []fix{newFix("mark " + g.it() + " with a macro that is dllexport in " + library.Name + " and dllimport in its users, as generate_export_header() writes")},
	}
}}

var platformImport = platformRule{&diag.Rule{
	Name:    "platform-import",
	Command: diag.Platform,
	Summary: "A header declares a symbol dllimport, but it comes from no DLL.",
	Explanation: `The compiler then asks for the symbol's __imp_ name, which only an import library has. Usually a definition
such as STORE_STATIC turns the mark off, and does not reach the library's users.`,
}, byLibrary, func(p *pass, ps problems) diagnostic {
	g, library := ps.failures(), ps[0].Library
	d := diagnostic{
		reason: fmt.Sprintf("%s %s declared dllimport, but %s is static", g.subject(), g.verb("is", "are"), library.Name), at: definitionOf(library),
		notes: []string{p.uses(g), p.definesIt(ps[0].Provider, g)}, places: p.declarations(ps),
	}
	if library.Type != graph.StaticLibrary {
		d.reason = fmt.Sprintf("%s %s declared dllimport, but linked into the same file", g.subject(), g.verb("is", "are"))
		d.at, d.fixes = definitionOf(g[0].Origin.Target), []fix{newFix("give " + g[0].Origin.Target.Name + " the definition that " + library.Name + " is built with")}
		return d
	}
	for _, define := range ps[0].Provider.Unit.Defines {
		source := p.Commands.SourceOf(library, define)
		if strings.Contains(define, "STATIC") && source.Owner == library && source.Stack[0].Command == "target_compile_definitions" {
			d.at = lookup.Blame{Stack: source.Stack, Item: source.Item, Keyword: true, Label: "does not reach its users"}
			d.fixes = append(d.fixes, newFix("make "+define+" PUBLIC in "+library.Name, patch.Rescope{Stack: source.Stack, Item: source.Item, To: graph.Public}))
		}
	}
	d.fixes = append(d.fixes, newFix("give the users of "+library.Name+" the definition that turns dllimport off"))
	return d
}}
