package link

import (
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/replay"
)

var unusableInput = rule{&diag.Rule{
	Name:    "unusable-input",
	Command: diag.Check,
	Summary: "A file on the link line is for another CPU, has no index, or is not something the linker reads.",
	Explanation: `The file exists, but the linker rejects it. The finding gives the reason. A damaged object of the
project itself is not a finding: check stops with exit code 2.`,
}, diagnoseUnusableInput}

func diagnoseUnusableInput(p *pass, f *failure) *cause {
	if f.How != replay.ByLinker || f.Kind != linker.BadInput {
		return nil
	}
	return &cause{key: f.Detail + lookup.NameOf(p.TargetAt(f.Name)), describe: func(g group) diagnostic {
		files := lists.Distinct(g, func(f *failure) string { return f.Name })
		return diagnostic{reason: p.Plan.Relative(f.Name) + " " + f.Detail, at: p.originOfFile(f), libraries: files}
	}}
}
