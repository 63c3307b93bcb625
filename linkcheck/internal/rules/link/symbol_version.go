package link

import (
	"cmp"
	"fmt"
	"slices"

	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/prose"
	"linkgraph/linkcheck/internal/rules/load"
)

// symbolVersion covers the linker, and a loaded library that has a symbol at another version.
var symbolVersion = rule{load.MissingVersion.Check, diagnoseVersion}

func diagnoseVersion(p *pass, f *failure) *cause {
	if !f.LacksSymbol() {
		return nil
	}
	for _, library := range librariesAround(f) {
		definitions := library.Definitions(nil, f.Symbol, objfile.Hash(f.Symbol))
		fits := func(d objfile.Symbol) bool { return d.Version == f.Version || f.Version == "" && !d.NonDefault }
		lacksNode := f.Version != "" && f.User.Module != nil && !slices.Contains(library.Versions, f.Version) &&
			slices.ContainsFunc(f.User.Module.VersionNeeds, func(n objfile.VersionNeed) bool { return n.Version == f.Version && n.Library == library.SONAME })
		if !lacksNode && (len(definitions) == 0 || slices.ContainsFunc(definitions, fits)) {
			continue
		}
		return &cause{key: keyOf(library.Path, f.Version), describe: func(g group) diagnostic {
			has := "It does not have " + cxxname.Readable(f.Symbol) + " at any version."
			if len(definitions) > 0 {
				has = "It has " + cxxname.Readable(f.Symbol) + " at " + prose.List(lists.Distinct(definitions, func(d objfile.Symbol) string { return cmp.Or(d.Version, "no version") }), 4) + "."
			}
			reason := fmt.Sprintf("%s lacks %s at version %s", p.FileName(library.Path), g.subject(), f.Version)
			if f.Version == "" {
				reason = fmt.Sprintf("%s keeps %s only for programs linked against an older release", p.FileName(library.Path), g.subject())
			}
			return diagnostic{
				reason: reason, at: p.edgeTo(f.Link.Target, cmp.Or(p.TargetAt(library.Path), f.User.Target)),
				notes: []string{p.uses(g), "The library is " + p.Plan.Relative(library.Path) + ". " + has}, libraries: []string{library.SONAME},
				fixes: []fix{newFix(fmt.Sprintf("use the release of %s that %s was built against", p.FileName(library.Path), p.UserName(f.User)))},
			}
		}}
	}
	return nil
}

// librariesAround returns the shared libraries of the failing link or process.
func librariesAround(f *failure) []*objfile.Module {
	if f.Load == nil {
		return lists.Distinct(f.Link.Inputs(), (*linker.Input).Module)
	}
	var libraries []*objfile.Module
	for _, object := range f.Load.Process.Objects[1:] {
		libraries = append(libraries, object.Module)
	}
	return libraries
}
