package rules

import "strings"

var notAnalysed = &Rule{
	Name:    "not-analysed",
	Summary: "A link uses something that linkgraph does not model, so no verdict on it is certain.",
	Explanation: `The link command could not be read, or it has an option or input that could change the verdict and
is not modelled. This warning keeps the target from passing as clean. Any failure found in such a
link is a warning too.`,
	diagnose: func(q *inquiry, f *failure) *cause {
		if f.stage != byNobody {
			return nil
		}
		return &cause{key: f.Detail, describe: func(group) account {
			told := account{reason: f.Detail}
			if _, option, ok := strings.Cut(f.Detail, "linker option "); ok {
				told.at = q.sourceOf(f.link.Target, option).blame
			}
			return told
		}}
	},
}
