package link

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
	"linkgraph/linkcheck/internal/replay"
)

var duplicateSymbol = rule{&diag.Rule{
	Name:    "duplicate-symbol",
	Command: diag.Check,
	Summary: "Two objects in one link define the same symbol.",
	Explanation: `A link may hold only one strong definition of a symbol. A second one in an archive does no harm
until its member is taken for some other symbol, which the finding then names. The usual causes are
a source file listed in two targets and a definition in a header.`,
}, diagnoseDuplicate}

func diagnoseDuplicate(p *pass, f *failure) *cause {
	if f.How != replay.ByLinker || f.Kind != linker.Duplicate {
		return nil
	}
	first := p.UserAt(f.Other)
	if why := definedInHeader(p, f, first); why != nil {
		return why
	}
	return &cause{key: keyOf(p.UserName(first), first.Path, p.UserName(f.User), f.User.Path), describe: func(g group) diagnostic {
		where := func(u replay.User) string {
			if u.Target == nil {
				return p.UserName(u)
			}
			return fmt.Sprintf("%s (in %s)", p.UserName(u), u.Target.Name)
		}
		d := diagnostic{
			reason: g.subject() + g.verb(" is", " are") + " defined twice", at: definitionOf(f.User.Target),
			notes: []string{fmt.Sprintf("Both %s and %s define %s.", where(first), where(f.User), readable(lists.Sorted(g.symbols()))), lookup.Chain(p.Routes.Path(f.Link.Target, f.User.Target))},
			fixes: []fix{newFix("keep one definition: compile the file in one target only, or make a definition in a header inline, static or extern")},
		}
		if mayBeTentative(p, f, first) {
			d.notes = append(d.notes, "In C, a variable with no extern is a definition even if it has no value. Such copies were merged before GCC 10 and Clang 11.")
			d.fixes = []fix{newFix("declare " + g.it() + " extern in all sources but one, or static if each source has its own")}
		}
		if first.Target != nil && first.Target != f.User.Target {
			d.related = []relation{{"the other definition is in " + first.Target.Name, first.Target.Defined}}
		}
		for _, pull := range f.Link.Replay().Pulls() {
			if pull.Member == f.Problem.User && pull.Symbol != "" {
				d.notes = append(d.notes, fmt.Sprintf("%s is taken from its archive for %s, which it defines too.", p.UserName(f.User), readable([]string{pull.Symbol})))
			}
		}
		// The same object twice: an archive on the line already holds this object library.
		if holder := f.User.Target; first.Object != nil && first.Object == f.User.Object && holder != nil && holder.Type == graph.ObjectLibrary {
			for _, edge := range p.Plan.Graph.To(holder) {
				if edge.From == f.Link.Target {
					d.at = itemOf(edge, "is in an archive too")
					d.fixes = append([]fix{newFix("take "+holder.Name+" from the archive only", patch.ReplaceItem{Stack: edge.Stack, Old: edge.Item})}, d.fixes...)
				}
			}
		}
		return d
	}}
}

// definedInHeader gives one finding for a header, however many sources include it.
func definedInHeader(p *pass, f *failure, first replay.User) *cause {
	at, other := p.findName(f.User.Object, f.Symbol, definition), p.findName(first.Object, f.Symbol, definition)
	if at == nil || other == nil || *at != *other || at.File == p.UserName(f.User) || at.File == p.UserName(first) ||
		p.Sources.DefinitionIn(filepath.Join(p.Plan.SourceDir, at.File), f.Symbol) == 0 && p.inHeader(p.unitOf(f), f.Symbol, definition) == nil {
		return nil
	}
	return &cause{key: at.File, describe: func(g group) diagnostic {
		sources := lists.Unique(append([]string{p.UserName(first)}, lists.Distinct(g, func(f *failure) string { return p.UserName(f.User) })...))
		advice := "declare " + g.it() + " extern in " + at.File + ", and define " + g.it() + " in one source"
		if defined := f.User.Object.Definition(f.Symbol); defined != nil && defined.Type.IsCode() {
			advice = "make " + g.it() + " inline, or in C static inline, or move the body into one source"
		}
		return diagnostic{
			reason: g.subject() + g.verb(" is", " are") + " defined in the header " + at.File, at: definitionOf(f.User.Target),
			notes: []string{"Each source that includes it defines " + readable(lists.Sorted(g.symbols())) + ": " + prose.List(sources, 3) + "."},
			fixes: []fix{newFix(advice)},
		}
	}}
}

// mayBeTentative is true of a variable in two C sources, one of which gives it no value.
func mayBeTentative(p *pass, f *failure, first replay.User) bool {
	if unit := p.unitOf(f); unit == nil || unit.Language != "C" || p.UserName(first) == p.UserName(f.User) {
		return false
	}
	return slices.ContainsFunc([]replay.User{first, f.User}, func(u replay.User) bool {
		at := p.findName(u.Object, f.Symbol, definition)
		return at != nil && !strings.ContainsAny(p.lineAt(*at), "=(")
	})
}
