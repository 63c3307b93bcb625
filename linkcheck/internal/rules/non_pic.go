package rules

import (
	"fmt"
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/patch"
)

var nonPIC = &Rule{
	Name:    "non-pic-code",
	Summary: "Code compiled without -fPIC goes into a shared library or a position-independent program.",
	Explanation: `CMake compiles shared libraries and modules with -fPIC, but not the static and object libraries that
go into them. The link fails only when the code has a relocation that the output cannot take, so a
small edit can expose the mistake. The finding names the target to compile again.`,
	diagnose: diagnoseNonPIC,
}

func diagnoseNonPIC(q *inquiry, f *failure) *cause {
	if f.stage != byLinker || f.Kind != linker.NotPIC {
		return nil
	}
	target := f.user.target
	key := f.user.path
	if q.builds(target) {
		key = target.Name
	}
	return &cause{key: key, describe: func(group) account {
		name := q.fileName(f.user.path)
		if q.builds(target) {
			name = target.Name
		}
		told := account{
			reason: name + " is not position-independent", at: q.edgeTo(f.link.Target, target),
			notes:    []string{fmt.Sprintf("%s has the relocation %s against %s.", q.userName(f.user), f.Detail, readable([]string{f.Symbol})), chain(q.path(f.link.Target, target))},
			remedies: []remedy{newRemedy("rebuild " + name + " with -fPIC, or link its shared form")},
		}
		compiled, ours := q.ObjectAt(f.user.object.Path)
		if !ours {
			return told
		}
		told.at = definitionOf(target)
		told.remedies = []remedy{newRemedy("compile "+name+" as position-independent code", patch.SetProperty{Target: target, Name: "POSITION_INDEPENDENT_CODE", Value: "ON"})}
		for _, flag := range []string{"-fno-pic", "-fno-PIC", "-fno-pie", "-fno-PIE"} {
			if source := q.sourceOf(target, flag); slices.Contains(compiled.Unit.Flags, flag) && source.stack != nil {
				told.at, told.notes = source.blame, append(told.notes, source.inherited(flag))
				drop := newRemedy("drop "+flag, patch.RemoveFlag{Stack: source.stack, Flag: flag})
				drop.changes = append(drop.changes, told.remedies[0].changes...)
				told.remedies = append(told.remedies, drop)
			}
		}
		if f.link.Target.Type == graph.Executable {
			told.notes = append(told.notes, "This compiler makes position-independent programs unless it is given -no-pie.")
		}
		return told
	}}
}
