package rules

import "linkgraph/linkcheck/internal/linker"

var hostDriver = &Rule{
	Name:    "host-driver",
	Summary: "A program needs a library that a machine's GPU driver supplies, and this machine has none.",
	Explanation: `Libraries such as libcuda.so.1 and libnvidia-ml.so.1 come with a machine's driver, and a build links
a stub in their place. Their absence from a build machine is expected, so this is a note and never
changes the exit code.`,
	diagnose: func(q *inquiry, f *failure) *cause {
		if f.stage != byHost || f.Kind != linker.NotFound {
			return nil
		}
		return &cause{key: f.Name, describe: func(group) account {
			blamed := f.user.target
			if stub := q.withSONAME(f.Name, f.user); stub != nil && q.path(f.link.Target, q.providerTarget(stub, f.user)) != nil {
				blamed = q.providerTarget(stub, f.user)
			}
			return account{
				reason: f.Name, libraries: []string{f.Name}, at: q.edgeTo(f.link.Target, blamed),
				notes: []string{q.userName(f.user) + " needs it, and this machine does not have it."},
			}
		}}
	},
}
