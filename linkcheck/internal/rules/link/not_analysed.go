package link

import (
	"strings"

	"linkgraph/linkcheck/internal/replay"
)

var notAnalysed = &Rule{
	Name:    "not-analysed",
	Summary: "A link uses something that linkgraph does not model, so no verdict on it is certain.",
	Explanation: `The link command could not be read, or it has an option or input that could change the verdict and
is not modelled. This warning keeps the target from passing as clean. Any failure found in such a
link is a warning too.`,
	diagnose: func(p *pass, f *failure) *cause {
		if f.How != replay.Unanalysed {
			return nil
		}
		return &cause{key: f.Detail, describe: func(group) diagnostic {
			d := diagnostic{reason: f.Detail}
			if _, option, ok := strings.Cut(f.Detail, "linker option "); ok {
				d.at = p.Commands.SourceOf(f.Link.Target, option).Blame
			}
			return d
		}}
	},
}
