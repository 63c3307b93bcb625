package link

import (
	"fmt"
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/replay"
)

var protectedSymbol = rule{&diag.Rule{
	Name:    "protected-symbol",
	Command: diag.Check,
	Summary: "A program's code needs a fixed address for a symbol that a shared library protects.",
	Explanation: `Code that is compiled for a program, even with -fPIE, reaches a library's variable through a copy in the
program. A protected symbol cannot be copied, since the library goes on using its own. Qt is built so, and
gives -fPIC to what links it. The usual cause is a target that uses the headers without that edge.`,
}, diagnoseProtected}

func diagnoseProtected(p *pass, f *failure) *cause {
	if f.How != replay.ByLinker || f.Kind != linker.CopiesProtected {
		return nil
	}
	user, library := f.User.Target, p.Libraries.TargetOf(f.Other.Input)
	return &cause{key: keyOf(originKey(f), f.Other.Input.Path), describe: func(g group) diagnostic {
		d := diagnostic{
			reason: fmt.Sprintf("%s is not compiled with -fPIC, and %s%s protected in %s", p.UserName(f.User), g.subject(), g.verb(" is", " are"), p.FileName(f.Other.Input.Path)),
			at:     definitionOf(user), notes: []string{p.uses(g), "The relocation " + f.Detail + " would need a copy in the program."},
			fixes: []fix{newFix("rebuild " + p.FileName(f.User.Path) + " with -fPIC")},
		}
		if p.Builds(user) {
			d.fixes = []fix{newFix("compile "+user.Name+" with -fPIC", patch.AddCompileOption{Target: user, Option: "-fPIC"})}
			if library != nil && !p.Routes.Closure(user).Has(library) && p.Commands.SourceOf(library, "-fPIC").Owner != nil {
				d.fixes = slices.Insert(d.fixes, 0, linkDirectly([]*graph.Target{user}, p.spelling(library)))
			}
		}
		return d
	}}
}

var dataOutOfRange = rule{&diag.Rule{
	Name:    "data-out-of-range",
	Command: diag.Check,
	Summary: "There is more static data than a 32-bit relocation can reach.",
	Explanation: `On x86-64, code expects all static data within 2 GiB. The linker says "relocation truncated to fit", and
names whichever variable came after the large ones. The finding names the source with the most data.`,
}, diagnoseOutOfRange}

func diagnoseOutOfRange(p *pass, f *failure) *cause {
	if f.How != replay.ByLinker || f.Kind != linker.OutOfRange {
		return nil
	}
	largest := p.UserAt(f.Other)
	return &cause{key: largest.Object.Path, describe: func(group) diagnostic {
		d := diagnostic{
			reason: "it has " + f.Detail + " of static data, and code reaches only 2 GiB", at: definitionOf(largest.Target),
			notes: []string{fmt.Sprintf("%s has %.1f GiB of it, which puts data out of the reach of %s.", p.UserName(largest), float64(largest.Object.StaticSize)/(1<<30), p.UserName(f.User))},
		}
		// Each side must know that the data is far.
		medium := newFix("compile with -mcmodel=medium, which puts large data apart")
		for _, product := range p.Prerequisites(f.Link.Target) {
			if product.Target == f.Link.Target || !product.Target.Type.IsLinked() {
				medium.changes = append(medium.changes, patch.AddCompileOption{Target: product.Target, Option: "-mcmodel=medium"})
			}
		}
		d.fixes = []fix{medium, newFix("allocate the large arrays at run time")}
		return d
	}}
}
