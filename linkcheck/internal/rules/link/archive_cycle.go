package link

import (
	"fmt"
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/patch"
)

var archiveCycle = rule{&diag.Rule{
	Name:    "archive-cycle",
	Command: diag.Check,
	Summary: "Two archives use each other, so no single order of them resolves everything.",
	Explanation: `GNU ld and gold read each archive once, where it stands on the line. When two archives call each
other, one must appear twice. CMake repeats them only if both directions are declared, and then only
twice unless LINK_INTERFACE_MULTIPLICITY asks for more.`,
}, diagnoseArchiveCycle}

func diagnoseArchiveCycle(p *pass, f *failure) *cause {
	in := passedArchive(f)
	if in == nil {
		return nil
	}
	early, late := p.Libraries.TargetOf(in), p.TargetAt(f.Origin.Path)
	if early == nil || late == nil || early == late || early.Type.IsRaw() || late.Type.IsRaw() || !pulledFor(p, f, in.Path, f.Origin.Path) {
		return nil
	}
	return &cause{key: keyOf(early.Name, late.Name), describe: func(g group) diagnostic {
		d := describeTooEarly(p, g, in)
		d.reason = fmt.Sprintf("the archives %s and %s use each other", early.Name, late.Name)
		d.notes, d.fixes = []string{p.uses(g)}, nil
		var declare []patch.Change
		for _, pair := range [][2]*graph.Target{{late, early}, {early, late}} {
			if !p.Routes.Closure(pair[0]).Has(pair[1]) {
				declare = append(declare, linkDirectly(pair[:1], p.spelling(pair[1])).changes...)
			}
		}
		if len(declare) > 0 {
			d.notes = append(d.notes, "CMake repeats archives on the link line only when their cycle is declared.")
			d.fixes = []fix{newFix("declare the cycle", declare...)}
			return d
		}
		d.notes = append(d.notes, "The cycle is declared, but CMake does not repeat it often enough.")
		for _, times := range []string{"3", "5", "12"} {
			property := "LINK_INTERFACE_MULTIPLICITY"
			if late.Imported {
				property = "IMPORTED_" + property
			}
			d.fixes = append(d.fixes, newFix("repeat the cycle "+times+" times", patch.SetProperty{Target: late, Name: property, Value: times}))
		}
		return d
	}}
}

// pulledFor reports whether a member of one archive was taken because another archive asked for it.
func pulledFor(p *pass, f *failure, asker, archive string) bool {
	return memo.Get(&p.pulls, [3]string{f.Home.Output, asker, archive}, func() bool {
		return slices.ContainsFunc(f.Home.Replay().Pulls(), func(pull linker.Pull) bool {
			return pull.Member.Input.Path == archive && pull.For.Input != nil && pull.For.Input.Path == asker
		})
	})
}
