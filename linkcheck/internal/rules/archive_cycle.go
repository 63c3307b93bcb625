package rules

import (
	"fmt"
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/patch"
)

var archiveCycle = &Rule{
	Name:    "archive-cycle",
	Summary: "Two archives use each other, so no single order of them resolves everything.",
	Explanation: `GNU ld and gold read each archive once, where it stands on the line. When two archives call each
other, one must appear twice. CMake repeats them only if both directions are declared, and then only
twice unless LINK_INTERFACE_MULTIPLICITY asks for more.`,
	diagnose: diagnoseArchiveCycle,
}

func diagnoseArchiveCycle(q *inquiry, f *failure) *cause {
	in := q.passedArchive(f)
	if in == nil {
		return nil
	}
	early, late := q.targetOf(in), q.TargetAt(f.origin.path)
	if early == nil || late == nil || early == late || early.Type.IsRaw() || late.Type.IsRaw() || !q.pulledFor(f, in.Path, f.origin.path) {
		return nil
	}
	return &cause{key: keyOf(early.Name, late.Name), describe: func(g group) account {
		told := q.describeTooEarly(g, in)
		told.reason = fmt.Sprintf("the archives %s and %s use each other", early.Name, late.Name)
		told.notes, told.remedies = []string{q.uses(g)}, nil
		var declare []patch.Change
		for _, pair := range [][2]*graph.Target{{late, early}, {early, late}} {
			if !q.closure(pair[0]).Has(pair[1]) {
				declare = append(declare, linkDirectly(pair[:1], q.spelling(pair[1])).changes...)
			}
		}
		if len(declare) > 0 {
			told.notes = append(told.notes, "CMake repeats archives on the link line only when their cycle is declared.")
			told.remedies = []remedy{newRemedy("declare the cycle", declare...)}
			return told
		}
		told.notes = append(told.notes, "The cycle is declared, but CMake does not repeat it often enough.")
		for _, times := range []string{"3", "5", "12"} {
			property := "LINK_INTERFACE_MULTIPLICITY"
			if late.Imported {
				property = "IMPORTED_" + property
			}
			told.remedies = append(told.remedies, newRemedy("repeat the cycle "+times+" times", patch.SetProperty{Target: late, Name: property, Value: times}))
		}
		return told
	}}
}

// pulledFor reports whether a member of one archive was taken because another archive asked for it.
func (q *inquiry) pulledFor(f *failure, asker, archive string) bool {
	return memo.Get(&q.pulls, [3]string{f.home.Output, asker, archive}, func() bool {
		return slices.ContainsFunc(q.Replay(f.home).Pulls(), func(pull linker.Pull) bool {
			return pull.Member.Input.Path == archive && pull.For.Input != nil && pull.For.Input.Path == asker
		})
	})
}
