package link

import (
	"linkgraph/graph"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
	"linkgraph/linkcheck/internal/replay"
)

var sanitizerOrder = &Rule{
	Name:    "sanitizer-not-first",
	Summary: "A library brings AddressSanitizer's runtime into a program that was not linked with it.",
	Explanation: `The runtime replaces malloc, so it stops the program unless it is the first library loaded. That
holds only if the program itself is linked with -fsanitize=address.`,
	diagnose: diagnoseSanitizerOrder,
}

func diagnoseSanitizerOrder(p *pass, f *failure) *cause {
	if f.How != replay.ByLoader || f.Kind != linker.BadInput {
		return nil
	}
	return &cause{key: f.User.Path, describe: func(g group) diagnostic {
		const option = "-fsanitize=address"
		d := diagnostic{
			reason: f.Name + " is not the first library loaded", libraries: []string{f.Name}, at: p.edgeTo(f.Link.Target, f.User.Target),
			notes: []string{p.UserName(f.User) + " needs it.", lookup.Chain(p.Routes.Path(f.Link.Target, f.User.Target))},
		}
		direct := newFix("link " + prose.List(names(g.targets()), 3) + " with " + option)
		for _, program := range g.targets() {
			direct.changes = append(direct.changes, patch.AddLinkOption{Target: program, Visibility: graph.Private, Option: option})
		}
		d.fixes = []fix{direct}
		return d
	}}
}
