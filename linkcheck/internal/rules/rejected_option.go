package rules

import (
	"strings"

	"linkgraph/linkcheck/internal/linker"
)

var rejectedOption = &Rule{
	Name:    "rejected-option",
	Summary: "The compiler driver or the linker does not have an option, or the chosen linker is not installed.",
	Explanation: `Each linker has options that the others lack, and the compiler driver passes one on only behind
"LINKER:" or "-Wl,". A line written for one toolchain then stops another before any input is read.`,
	diagnose: diagnoseRejectedOption,
}

func diagnoseRejectedOption(q *inquiry, f *failure) *cause {
	if f.Kind != linker.BadOption {
		return nil
	}
	return &cause{key: f.Name + f.Detail, describe: func(group) account {
		if f.stage == byLinker {
			return account{
				reason: "the linker has no option " + f.Name, at: q.sourceOf(f.link.Target, f.Name).blame,
				remedies: []remedy{newRemedy("remove the option, or choose a linker that has it")},
			}
		}
		option := "-fuse-ld"
		if quoted := strings.Split(f.Detail, "'"); len(quoted) > 2 {
			option = quoted[1]
		}
		told := account{reason: f.Detail, at: q.sourceOf(f.link.Target, option).blame}
		if strings.HasPrefix(option, "-") && !strings.HasPrefix(option, "-f") {
			told.remedies = []remedy{newRemedy("if the option is meant for the linker, pass it as -Wl," + option)}
		}
		return told
	}}
}
