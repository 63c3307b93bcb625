package link

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
)

// This file holds the causes of an undefined symbol that lie in how Windows names and finds one.

var entryPoints = []string{"main", "WinMain", "wmain", "wWinMain"}

// diagnoseEntryPoint explains the WinMain that MinGW's start-up code asks for when it finds no main.
func diagnoseEntryPoint(p *pass, f *failure) *cause {
	wanted := cxxname.Undecorated(f.Symbol)
	if !p.Plan.ForWindows || !f.LacksSymbol() || !slices.Contains(entryPoints, wanted) || p.Builds(f.Origin.Target) {
		return nil
	}
	program := f.Link.Target
	return &cause{key: program.Name, describe: func(group) diagnostic {
		d := diagnostic{
			reason: "it has no main", at: definitionOf(program), fixes: []fix{newFix("add the source that has main, or make the target a library")},
			notes: []string{"MinGW's start-up code calls main, and failing that WinMain; with -municode it calls wmain or wWinMain."},
		}
		has, name := p.entryPointOf(program)
		wide := strings.HasPrefix(wanted, "w")
		switch {
		case has == nil:
			return d
		case cxxname.Undecorated(name) == wanted || strings.HasPrefix(name, "_Z"):
			d.reason = "its entry point is defined with another signature"
			d.fixes = []fix{newFix("include <windows.h>, and define it as that declares it, with WINAPI")}
		case wide:
			d.reason, d.fixes = "it defines "+name+", but is linked with -municode", []fix{newFix("leave out -municode, or define w" + cxxname.Undecorated(name))}
			if source := p.Commands.SourceOf(program, "-municode"); source.Stack != nil {
				d.at = source.Blame
			}
		case strings.HasPrefix(name, "w"):
			d.reason = "it defines " + name + ", but is not linked with -municode"
			d.fixes = []fix{newFix("link "+program.Name+" with -municode under MinGW",
				patch.AddLinkOption{Target: program, Visibility: graph.Private, Option: "$<$<BOOL:${MINGW}>:-municode>"})}
		default:
			d.reason, d.fixes = "its "+name+" is in an archive that the linker has passed", []fix{newFix("compile it into the program itself")}
		}
		d.places = p.definitionIn(has.Unit, name, "defines "+readable([]string{name}))
		return d
	}}
}

func (p *pass) entryPointOf(program *graph.Target) (*lookup.Provider, string) {
	for _, product := range p.Prerequisites(program) {
		for _, unit := range product.Units {
			object := p.Objects.Peek(unit)
			if object == nil || product.Target != program && product.Target.Type.IsLinked() {
				continue
			}
			for _, s := range object.Symbols {
				if s.Kind != objfile.Undefined && slices.Contains(entryPoints, cxxname.Base(s.Name)) && (cxxname.Base(s.Name) != "main" || s.Name == "main") {
					return &lookup.Provider{Target: product.Target, Unit: unit}, s.Name
				}
			}
		}
	}
	return nil, ""
}

// diagnoseConvention finds f against f@8, which only 32-bit x86 tells apart.
func diagnoseConvention(p *pass, f *failure) *cause {
	if !f.Home.Module.Arch.Underscores() || len(p.Providers.Compiled()[f.Symbol]) > 0 {
		return nil
	}
	return nearMissCause(p, f, func(name string) bool { return cxxname.Undecorated(name) == cxxname.Undecorated(f.Symbol) },
		"the function is defined with another calling convention or size of arguments",
		"give the declaration and the definition the same __stdcall, __fastcall or __cdecl, and the same parameters")
}

// diagnoseWeakExternal finds a weak definition, which GNU ld for Windows gives to no other object's plain reference.
func diagnoseWeakExternal(p *pass, f *failure) *cause {
	if !p.Plan.ForWindows || !f.LacksSymbol() {
		return nil
	}
	definers := slices.DeleteFunc(slices.Clone(p.Providers.Compiled()[f.Symbol]), func(d lookup.Provider) bool {
		return !slices.Contains(p.Prerequisites(f.Home.Target), p.ProductOf(d.Target))
	})
	if len(definers) == 0 || slices.ContainsFunc(definers, func(d lookup.Provider) bool { return !d.Symbol.Weak }) {
		return nil
	}
	provider := &definers[0]
	return &cause{key: keyOf("weak", provider.Key()), describe: func(g group) diagnostic {
		return diagnostic{
			reason: g.subject() + g.verb(" has", " have") + " only a weak definition", at: definitionOf(provider.Target),
			notes:  []string{p.uses(g), p.definesIt(provider, g), "On Windows a weak definition is not taken from an archive or exported, and GNU ld keeps it to its own object."},
			places: p.definitionIn(provider.Unit, f.Symbol, "the weak definition"),
			fixes:  []fix{newFix("leave out __attribute__((weak)) on Windows; for a variable, __declspec(selectany) allows several definitions")},
		}
	}}
}

// diagnoseListedExport finds a name in a .def file that the DLL does not define.
func diagnoseListedExport(p *pass, f *failure) *cause {
	if !p.Plan.ForWindows || !f.LacksSymbol() || !strings.EqualFold(filepath.Ext(f.User.Path), ".def") {
		return nil
	}
	return &cause{key: f.User.Path, describe: func(g group) diagnostic {
		file := p.Plan.Relative(f.User.Path)
		d := diagnostic{
			reason: file + " exports " + g.subject() + ", which " + f.Link.Target.Name + " does not define", at: definitionOf(f.Link.Target),
			notes: []string{p.uses(g)}, fixes: []fix{newFix("define " + g.it() + ", or take " + g.it() + " out of " + file)},
		}
		for i, line := range strings.Split(p.Objects.Text(f.User.Path), "\n") {
			entry, comment, _ := strings.Cut(line, ";")
			inComment := strings.TrimSpace(entry) != "" && slices.Contains(identifier().FindAllString(comment, -1), f.Symbol)
			if inComment && f.Link.Linker.Kind == linker.BFD {
				d.notes = append(d.notes, "GNU ld takes a semicolon for a comment only at the start of a line.")
				d.fixes = []fix{newFix("put the comments of " + file + " on lines of their own")}
			}
			if inComment || slices.Contains(identifier().FindAllString(entry, -1), cxxname.Base(f.Symbol)) {
				d.places = p.related(sourceLine{f.User.Path, i + 1}, "lists "+f.Symbol)
				break
			}
		}
		return d
	}}
}
