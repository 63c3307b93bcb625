package link

import (
	"fmt"
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/replay"
)

var nonPIC = rule{&diag.Rule{
	Name:    "non-pic-code",
	Command: diag.Check,
	Summary: "Code compiled without -fPIC goes into a shared library or a position-independent program.",
	Explanation: `CMake compiles shared libraries and modules with -fPIC, but not the static and object libraries that
go into them. The link fails only when the code has a relocation that the output cannot take, so a
small edit can expose the mistake. The finding names the target to compile again.`,
}, diagnoseNonPIC}

func diagnoseNonPIC(p *pass, f *failure) *cause {
	if f.How != replay.ByLinker || f.Kind != linker.NotPIC {
		return nil
	}
	target := f.User.Target
	key := f.User.Path
	if p.Builds(target) {
		key = target.Name
	}
	return &cause{key: key, describe: func(group) diagnostic {
		name := p.FileName(f.User.Path)
		if p.Builds(target) {
			name = target.Name
		}
		d := diagnostic{
			reason: name + " is not position-independent", at: p.edgeTo(f.Link.Target, target),
			notes: []string{fmt.Sprintf("%s has the relocation %s against %s.", p.UserName(f.User), f.Detail, readable([]string{f.Symbol})), lookup.Chain(p.Routes.Path(f.Link.Target, target))},
			fixes: []fix{newFix("rebuild " + name + " with -fPIC, or link its shared form")},
		}
		compiled, ours := p.ObjectAt(f.User.Object.Path)
		if !ours {
			return d
		}
		d.at = definitionOf(target)
		d.fixes = []fix{newFix("compile "+name+" as position-independent code", patch.SetProperty{Target: target, Name: "POSITION_INDEPENDENT_CODE", Value: "ON"})}
		for _, flag := range []string{"-fno-pic", "-fno-PIC", "-fno-pie", "-fno-PIE"} {
			if source := p.Commands.SourceOf(target, flag); slices.Contains(compiled.Unit.Flags, flag) && source.Stack != nil {
				d.at, d.notes = source.Blame, append(d.notes, source.Inherited(flag))
				drop := newFix("drop "+flag, patch.RemoveFlag{Stack: source.Stack, Flag: flag})
				drop.changes = append(drop.changes, d.fixes[0].changes...)
				d.fixes = append(d.fixes, drop)
			}
		}
		if f.Link.Target.Type == graph.Executable {
			d.notes = append(d.notes, "This compiler makes position-independent programs unless it is given -no-pie.")
		}
		return d
	}}
}
