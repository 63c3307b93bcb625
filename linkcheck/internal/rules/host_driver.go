package rules

import "linkgraph/linkcheck/internal/linker"

var hostDriver = &Rule{
	Name:    "host-driver",
	Summary: "A program needs a library that a machine's GPU driver supplies, and this machine has none.",
	diagnose: func(q *inquiry, f *failure) *cause {
		if f.stage != byHost || f.Kind != linker.NotFound {
			return nil
		}
		return &cause{key: f.Name, describe: func(group) account {
			return account{
				reason: f.Name, libraries: []string{f.Name}, at: q.edgeTo(f.link.Target, f.user.target),
				notes: []string{q.userName(f.user) + " needs it. The machine that runs the program must supply it; it is not here."},
			}
		}}
	},
}
