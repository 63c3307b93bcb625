package rules

import (
	"fmt"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/patch"
)

var duplicateSymbol = &Rule{
	Name:    "duplicate-symbol",
	Summary: "Two objects in one link define the same symbol.",
	Explanation: `A link may hold only one strong definition of a symbol. A second one in an archive does no harm
until its member is taken for some other symbol, which the finding then names. The usual causes are
a source file listed in two targets and a definition in a header.`,
	diagnose: diagnoseDuplicate,
}

func diagnoseDuplicate(q *inquiry, f *failure) *cause {
	if f.stage != byLinker || f.Kind != linker.Duplicate {
		return nil
	}
	first := q.userAt(f.Other)
	return &cause{key: keyOf(q.userName(first), first.path, q.userName(f.user), f.user.path), describe: func(g group) account {
		where := func(u user) string {
			if u.target == nil {
				return q.userName(u)
			}
			return fmt.Sprintf("%s (in %s)", q.userName(u), u.target.Name)
		}
		told := account{
			reason: g.subject() + g.verb(" is", " are") + " defined twice", at: definitionOf(f.user.target),
			notes:    []string{fmt.Sprintf("Both %s and %s define %s.", where(first), where(f.user), readable(sorted(g.symbols()))), chain(q.path(f.link.Target, f.user.target))},
			remedies: []remedy{newRemedy("keep one definition: compile the file in one target only, or make a definition in a header inline, static or extern")},
		}
		if first.target != nil && first.target != f.user.target {
			told.related = []relation{{"the other definition is in " + first.target.Name, first.target.Defined}}
		}
		for _, pull := range q.Replay(f.link).Pulls() {
			if pull.Member == f.User && pull.Symbol != "" {
				told.notes = append(told.notes, fmt.Sprintf("%s is taken from its archive for %s, which it defines too.", q.userName(f.user), readable([]string{pull.Symbol})))
			}
		}
		// The same object twice: an archive on the line already holds this object library.
		if holder := f.user.target; first.object != nil && first.object == f.user.object && holder != nil && holder.Type == graph.ObjectLibrary {
			for _, edge := range q.graph.To(holder) {
				if edge.From == f.link.Target {
					told.at = itemOf(edge, "is in an archive too")
					told.remedies = append([]remedy{newRemedy("take "+holder.Name+" from the archive only", patch.ReplaceItem{Stack: edge.Stack, Old: edge.Item})}, told.remedies...)
				}
			}
		}
		return told
	}}
}
