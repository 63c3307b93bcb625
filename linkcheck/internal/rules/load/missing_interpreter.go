package load

import (
	"path"
	"slices"

	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
)

var missingInterpreter = &diag.Rule{
	Name:    "missing-interpreter",
	Command: diag.Audit,
	Summary: "The loader that a program names is not there.",
	Explanation: `The kernel starts the file in a program's PT_INTERP, and if that is absent it reports the program
itself as not found. The usual causes are a glibc program in a musl or empty image, and a path from the
build machine. Both check and audit report it.`,
}

// MissingInterpreter is a program whose PT_INTERP leads nowhere.
var MissingInterpreter = &Rule{Check: missingInterpreter, Audit: missingInterpreter, Cause: byName(loader.NoInterpreter), Describe: describeInterpreter}

func describeInterpreter(d *Diagnostic, h Host, f loader.Failure) {
	d.Libraries.Add(f.Name)
	for _, missing := range f.Process.Missing {
		if loader.IsCoreRuntime(missing.Name) {
			d.Libraries.Add(missing.Name)
		}
	}
	if d.Reason != "" {
		return
	}
	d.Reason = "its interpreter " + f.Name + " is missing"
	d.Note(`Running it gives "No such file or directory", although the program itself is there.`)
	if slices.Contains(f.Process.FS().List(path.Dir(f.Name)), path.Base(f.Name)) {
		d.Note("Something has that name, but it is a dangling link or no loader for a " + f.By.Module.Arch.String() + " program.")
	}
	h.Fix(d, f)
	d.Advice.Add("install the C library that it was built for, or build it for this one")
}
