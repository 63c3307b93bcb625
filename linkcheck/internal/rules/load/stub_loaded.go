package load

import (
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
)

var stubLoaded = &diag.Rule{
	Name:    "stub-loaded",
	Command: diag.Audit,
	Summary: "The loader takes a link-time stub in place of the real library.",
	Explanation: `A stub has the real library's SONAME and exports, so the load succeeds and the first call fails. It is
recognised by its folder, which toolkits name stubs. A GPU driver's library in a wheel or a self-contained
bundle counts too: if it is not a stub, it suits only one version of the kernel driver. Both check
and audit report it.`,
}

// StubLoaded is a link-time stub that the loader takes for the real library.
var StubLoaded = &Rule{
	Check: stubLoaded, Audit: stubLoaded, Effect: "may fail", Cause: byLibrary(loader.StubLoaded),
	Describe: func(d *Diagnostic, h Host, f loader.Failure) {
		if d.Reason == "" {
			d.Reason = "it loads a stub of " + f.Name
			d.Libraries.Add(f.Name)
			d.Note(Taken(h, f.In))
		}
		h.Fix(d, f)
	},
}
