package link

import (
	"strings"

	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/replay"
)

var rejectedOption = rule{&diag.Rule{
	Name:    "rejected-option",
	Command: diag.Check,
	Summary: "The compiler driver or the linker does not have an option, or the chosen linker is not installed.",
	Explanation: `Each linker has options that the others lack, and the compiler driver passes one on only behind
"LINKER:" or "-Wl,". A line written for one toolchain then stops another before any input is read.`,
}, diagnoseRejectedOption}

func diagnoseRejectedOption(p *pass, f *failure) *cause {
	if f.Kind != linker.BadOption {
		return nil
	}
	return &cause{key: f.Name + f.Detail, describe: func(group) diagnostic {
		if f.How == replay.ByLinker {
			// A listfile may part an option from its value with a comma.
			written := f.Name[strings.LastIndexByte(f.Name, ' ')+1:]
			return diagnostic{
				reason: "the linker has no option " + f.Name, at: p.Commands.SourceOf(f.Link.Target, written).Blame,
				fixes: []fix{newFix("remove the option, or choose a linker that has it")},
			}
		}
		option := "-fuse-ld"
		if quoted := strings.Split(f.Detail, "'"); len(quoted) > 2 {
			option = quoted[1]
		}
		d := diagnostic{reason: f.Detail, at: p.Commands.SourceOf(f.Link.Target, option).Blame}
		if strings.HasPrefix(option, "-") && !strings.HasPrefix(option, "-f") {
			d.fixes = []fix{newFix("if the option is meant for the linker, pass it as -Wl," + option)}
		}
		return d
	}}
}
