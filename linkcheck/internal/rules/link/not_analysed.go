package link

import (
	"strings"

	"linkgraph/linkcheck/internal/replay"
	"linkgraph/linkcheck/internal/rules/load"
)

var notAnalysed = rule{load.NotJudged.Check, func(p *pass, f *failure) *cause {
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
}}
