package link

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/replay"
)

var hiddenSymbol = rule{&diag.Rule{
	Name:    "hidden-symbol",
	Command: diag.Check,
	Summary: "The symbol is defined, but visibility, a version script or --exclude-libs keeps it from being exported.",
	Explanation: `A shared library offers only what it exports. The finding says what hides the definition:
-fvisibility=hidden, an attribute or pragma, a version script or --exclude-libs. If the option came
from another target's interface, it shows the edges that brought it. For a DLL, one dllexport or a .def
file ends automatic export, and each symbol must then be marked or listed.`,
}, diagnoseHidden}

func diagnoseHidden(p *pass, f *failure) *cause {
	if !f.LacksSymbol() && f.Kind != linker.HiddenFromLibrary {
		return nil
	}
	if link, where := findHidden(p, f); link != nil {
		return &cause{key: fmt.Sprint(link.Target.Name, where.HiddenBy), describe: func(g group) diagnostic { return describeHidden(p, g, link, where) }}
	}
	if p.declaredHidden(f) && slices.ContainsFunc(f.Home.Inputs(), func(in *linker.Input) bool { return in.Module() != nil && in.Module().Defines(f.Symbol) }) {
		return &cause{key: f.Origin.Object.Path, describe: func(g group) diagnostic {
			return diagnostic{
				reason: g.subject() + g.verb(" is", " are") + " declared hidden, so no shared library can provide " + g.it(),
				at:     definitionOf(f.Origin.Target), notes: []string{p.uses(g)},
				fixes: []fix{newFix("declare " + g.it() + " with default visibility, outside any `#pragma GCC visibility push(hidden)`")},
			}
		}}
	}
	for _, in := range f.Home.Inputs() {
		if target := p.Libraries.TargetOf(in); target != nil && in.Module() != nil && !p.Builds(target) && in.Module().DefinesLocally(f.Symbol) {
			return &cause{key: in.Path, describe: func(g group) diagnostic {
				return diagnostic{
					reason: fmt.Sprintf("%s does not export %s", p.FileName(in.Path), g.subject()), at: p.edgeTo(f.Home.Target, target),
					notes: []string{p.uses(g), p.Plan.Relative(in.Path) + " holds the code, but as " + g.verb("a local symbol.", "local symbols.")}, libraries: []string{in.NeededName()},
					fixes: []fix{newFix("use the library's public interface, or link its static form")},
				}
			}}
		}
	}
	return nil
}

// findHidden finds a library or program, among those the failing target is built from, that has the
// definition and does not export it.
func findHidden(p *pass, f *failure) (*replay.Link, linker.Resolution) {
	// A program may hide, from one of its libraries, what it took from an archive that is not the project's.
	if ld := f.Link.Replay(); ld != nil && f.User.Module != nil && f.Link.Module.Program {
		if where := ld.Resolve(f.Symbol, ""); where.Place.Object != nil && where.HiddenBy != linker.Exported {
			return f.Link, where
		}
	}
	for _, provider := range p.Providers.Compiled()[f.Symbol] {
		for _, product := range p.Prerequisites(f.Link.Target) {
			link := p.LinkOf(product.Target)
			if link == nil || link == f.Home || !slices.Contains(p.Prerequisites(product.Target), p.ProductOf(provider.Target)) || link.Replay() == nil {
				continue
			}
			if where := link.Replay().Resolve(f.Symbol, ""); where.Place.Object != nil && where.HiddenBy != linker.Exported {
				return link, where
			}
		}
	}
	return nil, linker.Resolution{}
}

func describeHidden(p *pass, g group, link *replay.Link, where linker.Resolution) diagnostic {
	definer := p.UserAt(where.Place)
	d := diagnostic{reason: fmt.Sprintf("%s does not export %s", link.Target.Name, g.subject()), at: definitionOf(link.Target)}
	source, how, advice := hiddenBy(p, link, where, g.it())
	note := fmt.Sprintf("%s defines %s, but %s makes %[2]s local to %[4]s.", p.UserName(definer), g.it(), how, p.FileName(link.Output))
	if p.Plan.ForWindows {
		if option, why, own := notExported(p, link, where, g.it()); why != "" {
			source, note, advice = option, p.UserName(definer)+" defines "+g.it()+". "+why, own
		}
	}
	if source.Stack != nil {
		d.at, d.at.Label = source.Blame, "hides "+g.it()
	}
	d.notes = []string{p.uses(g), note, source.Inherited("The option")}
	if len(source.Route) > 0 && where.HiddenBy != linker.ByVisibility {
		d.fixes = append(d.fixes, newFix("make the option PRIVATE in "+source.Owner.Name, patch.Rescope{Stack: source.Stack, Item: source.Item, To: graph.Private}))
	}
	// An archive's hidden symbols are still there for whoever links the archive itself.
	if holder := p.Libraries.TargetOf(where.Place.Input); holder != nil && !holder.Type.IsLinked() && holder.Type != graph.ObjectLibrary {
		d.fixes = append(d.fixes, linkDirectly(p.consumers(g, holder), p.spelling(holder)))
	} else if definer.Target != nil && definer.Target.Type == graph.ObjectLibrary {
		d.fixes = append(d.fixes, linkDirectly(p.consumers(g, definer.Target), p.spelling(definer.Target)))
	}
	if at := p.inHeader(p.unitOf(g[0]), g[0].Symbol, anyRole); at != nil && (where.HiddenBy == linker.ByVisibility || where.HiddenBy == linker.ByDllexport) {
		d.places = []finding.Related{{Message: "declares " + readable([]string{g[0].Symbol}), Location: *at}}
		if macro := exportMacro().FindString(p.Objects.Text(filepath.Join(p.Plan.SourceDir, at.File))); macro != "" {
			advice = fmt.Sprintf("mark %s with %s at %s:%d", g.it(), macro, at.File, at.Line)
		}
	}
	d.fixes = append(d.fixes, newFix(advice))
	return d
}

var exportMacro = memo.Regexp(`\b[A-Z][A-Z\d_]*_(API|EXPORT|PUBLIC|EXTERN|DECLSPEC)\b`)

// hiddenBy says what hides a definition, which command asks for that, and how to undo it.
func hiddenBy(p *pass, link *replay.Link, where linker.Resolution, it string) (source lookup.FlagSource, how, advice string) {
	switch where.HiddenBy {
	case linker.ByVersionScript:
		source, how = p.Commands.SourceOf(link.Target, "version-script"), "the version script "+p.Plan.Relative(strings.Join(link.Line.VersionScripts, ", "))
		advice = "list " + it + " under global: in the version script"
	case linker.ByExcludeLibs:
		source, how = p.Commands.SourceOf(link.Target, "exclude-libs"), "--exclude-libs"
		advice = "name in --exclude-libs only the archives that should be hidden"
	default:
		how, advice = "a visibility attribute or pragma", "mark "+it+` with __attribute__((visibility("default"))) or the project's export macro`
		if compiled, ok := p.ObjectAt(where.Place.Object.Path); ok && slices.Contains(compiled.Unit.Flags, "-fvisibility=hidden") {
			how = "-fvisibility=hidden"
			definer := p.UserAt(where.Place)
			if source = p.Commands.SourceOf(definer.Target, how); source.Stack == nil {
				source = p.Commands.SourceOf(definer.Target, "_VISIBILITY_PRESET")
			}
		}
	}
	return source, how, advice
}
