package rules

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/replay"
)

var hiddenSymbol = &Rule{
	Name:    "hidden-symbol",
	Summary: "The symbol is defined, but visibility, a version script or --exclude-libs keeps it from being exported.",
	Explanation: `A shared library offers only what it exports. The finding says what hides the definition:
-fvisibility=hidden, an attribute or pragma, a version script or --exclude-libs. If the option came
from another target's interface, it shows the edges that brought it.`,
	diagnose: diagnoseHidden,
}

func diagnoseHidden(q *inquiry, f *failure) *cause {
	if !f.lacksSymbol() && f.Kind != linker.HiddenFromLibrary {
		return nil
	}
	if link, where := q.concealer(f); link != nil {
		return &cause{key: fmt.Sprint(link.Target.Name, where.Concealment), describe: func(g group) account { return q.describeHidden(g, link, where) }}
	}
	if f.declaredHidden() && slices.ContainsFunc(q.inputs(f.home), func(in *linker.Input) bool { return in.Module() != nil && in.Module().Defines(f.Symbol) }) {
		return &cause{key: f.origin.object.Path, describe: func(g group) account {
			return account{
				reason: g.subject() + g.verb(" is", " are") + " declared hidden, so no shared library can provide " + g.it(),
				at:     definitionOf(f.origin.target), notes: []string{q.uses(g)},
				remedies: []remedy{newRemedy("declare " + g.it() + " with default visibility, outside any `#pragma GCC visibility push(hidden)`")},
			}
		}}
	}
	for _, in := range q.inputs(f.home) {
		if target := q.targetOf(in); target != nil && in.Module() != nil && !q.builds(target) && in.Module().DefinesLocally(f.Symbol) {
			return &cause{key: in.Path, describe: func(g group) account {
				return account{
					reason: fmt.Sprintf("%s does not export %s", q.fileName(in.Path), g.subject()), at: q.edgeTo(f.homeTarget(), target),
					notes: []string{q.uses(g), q.Plan.Relative(in.Path) + " holds the code, but as " + g.verb("a local symbol.", "local symbols.")}, libraries: []string{in.NeededName()},
					remedies: []remedy{newRemedy("use the library's public interface, or link its static form")},
				}
			}}
		}
	}
	return nil
}

// concealer finds a library or program, among those the failing target is built from, that has the
// definition and does not export it.
func (q *inquiry) concealer(f *failure) (*replay.Link, linker.Resolution) {
	// A program may hide, from one of its libraries, what it took from an archive that is not the project's.
	if ld := q.Replay(f.link); ld != nil && f.user.shared != nil && f.link.Module.Program {
		if where := ld.Resolve(f.Symbol, ""); where.Place.Object != nil && where.Concealment != linker.Exported {
			return f.link, where
		}
	}
	for _, p := range q.projectDefinitions()[f.Symbol] {
		for _, product := range q.ingredients(f.link.Target) {
			link := q.LinkOf(product.Target)
			if link == nil || link == f.home || !slices.Contains(q.ingredients(product.Target), q.ProductOf(p.target)) || q.Replay(link) == nil {
				continue
			}
			if where := q.Replay(link).Resolve(f.Symbol, ""); where.Place.Object != nil && where.Concealment != linker.Exported {
				return link, where
			}
		}
	}
	return nil, linker.Resolution{}
}

func (q *inquiry) describeHidden(g group, link *replay.Link, where linker.Resolution) account {
	definer := q.userAt(where.Place)
	told := account{reason: fmt.Sprintf("%s does not export %s", link.Target.Name, g.subject()), at: definitionOf(link.Target)}
	source, how, advice := q.concealment(link, where, g.it())
	if source.stack != nil {
		told.at, told.at.label = source.blame, "hides "+g.it()
	}
	told.notes = []string{
		q.uses(g), fmt.Sprintf("%s defines %s, but %s makes %[2]s local to %[4]s.", q.userName(definer), g.it(), how, q.fileName(link.Output)),
		source.inherited("The option"),
	}
	if len(source.route) > 0 && where.Concealment != linker.ByVisibility {
		told.remedies = append(told.remedies, newRemedy("make the option PRIVATE in "+source.owner.Name, patch.Rescope{Stack: source.stack, Item: source.item, To: graph.Private}))
	}
	// An archive's hidden symbols are still there for whoever links the archive itself.
	if holder := q.targetOf(where.Place.Input); holder != nil && !holder.Type.IsLinked() && holder.Type != graph.ObjectLibrary {
		told.remedies = append(told.remedies, linkDirectly(q.consumers(g, holder), q.spelling(holder)))
	} else if definer.target != nil && definer.target.Type == graph.ObjectLibrary {
		told.remedies = append(told.remedies, linkDirectly(q.consumers(g, definer.target), q.spelling(definer.target)))
	}
	told.remedies = append(told.remedies, newRemedy(advice))
	return told
}

// concealment says what hides a definition, which command asks for that, and how to undo it.
func (q *inquiry) concealment(link *replay.Link, where linker.Resolution, it string) (source flagSource, how, advice string) {
	switch where.Concealment {
	case linker.ByVersionScript:
		source, how = q.sourceOf(link.Target, "version-script"), "the version script "+q.Plan.Relative(strings.Join(link.Line.VersionScripts, ", "))
		advice = "list " + it + " under global: in the version script"
	case linker.ByExcludeLibs:
		source, how = q.sourceOf(link.Target, "exclude-libs"), "--exclude-libs"
		advice = "name in --exclude-libs only the archives that should be hidden"
	default:
		how, advice = "a visibility attribute or pragma", "mark "+it+` with __attribute__((visibility("default"))) or the project's export macro`
		if compiled, ok := q.ObjectAt(where.Place.Object.Path); ok && slices.Contains(compiled.Unit.Flags, "-fvisibility=hidden") {
			how = "-fvisibility=hidden"
			definer := q.userAt(where.Place)
			if source = q.sourceOf(definer.target, how); source.stack == nil {
				source = q.sourceOf(definer.target, "_VISIBILITY_PRESET")
			}
		}
	}
	return source, how, advice
}
