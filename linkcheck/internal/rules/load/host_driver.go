package load

import (
	"cmp"

	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
)

// HostDriver is a missing library that the running machine is expected to supply.
var HostDriver = &Rule{
	Check: &diag.Rule{
		Name:    "host-driver",
		Command: diag.Check,
		Summary: "A program needs a library that a machine's GPU driver supplies, and this machine has none.",
		Explanation: `Libraries such as libcuda.so.1 and libnvidia-ml.so.1 come with a machine's driver, and a build links
a stub in their place. Their absence from a build machine is expected, so this is a note and never
changes the exit code.`,
	},
	Audit: &diag.Rule{
		Name:    "needs-driver",
		Command: diag.Audit,
		Summary: "A file needs a library that the running machine's GPU driver supplies.",
		Explanation: `Libraries such as libcuda.so.1 and libnvidia-ml.so.1 must match the kernel driver, so they are never
shipped, and their absence here is only a note. The settings can name more libraries of this kind. In the
Nix store a file needs the driver's folder on its run path.`,
	},
	Cause: func(_ Host, f loader.Failure) string {
		if f.Kind != loader.HostLibrary {
			return ""
		}
		return Stem(f.Name)
	},
	Describe: func(d *Diagnostic, h Host, f loader.Failure) {
		d.FromMachine(f.Name)
		h.Fix(d, f)
	},
}

// FromMachine words a finding about a library, of any format, that is left to the running machine.
func (d *Diagnostic) FromMachine(name string) {
	d.Reason = cmp.Or(d.Reason, name+" must come from the machine that runs it")
	d.Libraries.Add(name)
}
