package rules

import "linkgraph/linkcheck/internal/linker"

var unusableInput = &Rule{
	Name:    "unusable-input",
	Summary: "A file on the link line is for another CPU, has no index, or is not something the linker reads.",
	Explanation: `The file exists, but the linker rejects it. The finding gives the reason. A damaged object of the
project itself is not a finding: check stops with exit code 2.`,
	diagnose: diagnoseUnusableInput,
}

func diagnoseUnusableInput(q *inquiry, f *failure) *cause {
	if f.stage != byLinker || f.Kind != linker.BadInput {
		return nil
	}
	return &cause{key: f.Detail + nameOf(q.TargetAt(f.Name)), describe: func(g group) account {
		files := distinct(g, func(f *failure) string { return f.Name })
		return account{reason: q.Plan.Relative(f.Name) + " " + f.Detail, at: q.originOfFile(f), libraries: files}
	}}
}
