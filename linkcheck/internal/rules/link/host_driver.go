package link

import (
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/replay"
)

var hostDriver = &Rule{
	Name:    "host-driver",
	Summary: "A program needs a library that a machine's GPU driver supplies, and this machine has none.",
	Explanation: `Libraries such as libcuda.so.1 and libnvidia-ml.so.1 come with a machine's driver, and a build links
a stub in their place. Their absence from a build machine is expected, so this is a note and never
changes the exit code.`,
	diagnose: func(p *pass, f *failure) *cause {
		if f.How != replay.NeedsHost || f.Kind != linker.NotFound {
			return nil
		}
		return &cause{key: f.Name, describe: func(group) diagnostic {
			blamed := f.User.Target
			if stub := p.Libraries.WithSONAME(f.Name, f.User); stub != nil && p.Routes.Path(f.Link.Target, p.Libraries.ProviderTarget(stub, f.User)) != nil {
				blamed = p.Libraries.ProviderTarget(stub, f.User)
			}
			return diagnostic{
				reason: f.Name, libraries: []string{f.Name}, at: p.edgeTo(f.Link.Target, blamed),
				notes: []string{p.UserName(f.User) + " needs it, and this machine does not have it."},
			}
		}}
	},
}
