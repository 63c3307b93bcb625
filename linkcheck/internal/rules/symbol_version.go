package rules

import (
	"cmp"
	"fmt"
	"slices"

	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/prose"
)

var symbolVersion = &Rule{
	Name:    "symbol-version",
	Summary: "A library has the symbol, but not at the version that is asked for.",
	Explanation: `A reference records the version of the symbol that it was first linked against. An older release of
the library, or one built with another version script, cannot satisfy it, at link time or at load
time.`,
	diagnose: diagnoseVersion,
}

func diagnoseVersion(q *inquiry, f *failure) *cause {
	if !f.lacksSymbol() {
		return nil
	}
	for _, library := range q.librariesAround(f) {
		definitions := library.Definitions(nil, f.Symbol, objfile.Hash(f.Symbol))
		fits := func(d objfile.Symbol) bool { return d.Version == f.Version || f.Version == "" && !d.NonDefault }
		lacksNode := f.Version != "" && f.user.shared != nil && !slices.Contains(library.Versions, f.Version) &&
			slices.ContainsFunc(f.user.shared.VersionNeeds, func(n objfile.VersionNeed) bool { return n.Version == f.Version && n.Library == library.SONAME })
		if !lacksNode && (len(definitions) == 0 || slices.ContainsFunc(definitions, fits)) {
			continue
		}
		return &cause{key: keyOf(library.Path, f.Version), describe: func(g group) account {
			has := "It does not have " + cxxname.Readable(f.Symbol) + " at any version."
			if len(definitions) > 0 {
				has = "It has " + cxxname.Readable(f.Symbol) + " at " + prose.List(distinct(definitions, func(d objfile.Symbol) string { return cmp.Or(d.Version, "no version") }), 4) + "."
			}
			reason := fmt.Sprintf("%s lacks %s at version %s", q.fileName(library.Path), g.subject(), f.Version)
			if f.Version == "" {
				reason = fmt.Sprintf("%s keeps %s only for programs linked against an older release", q.fileName(library.Path), g.subject())
			}
			return account{
				reason: reason, at: q.edgeTo(f.link.Target, cmp.Or(q.TargetAt(library.Path), f.user.target)),
				notes: []string{q.uses(g), "The library is " + q.Plan.Relative(library.Path) + ". " + has}, libraries: []string{library.SONAME},
				remedies: []remedy{newRemedy(fmt.Sprintf("use the release of %s that %s was built against", q.fileName(library.Path), q.userName(f.user)))},
			}
		}}
	}
	return nil
}

// librariesAround returns the shared libraries of the failing link or process.
func (q *inquiry) librariesAround(f *failure) []*objfile.Module {
	if f.process == nil {
		return distinct(q.inputs(f.link), (*linker.Input).Module)
	}
	var libraries []*objfile.Module
	for _, object := range f.process.Objects[1:] {
		libraries = append(libraries, object.Module)
	}
	return libraries
}
