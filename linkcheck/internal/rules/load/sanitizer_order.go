package load

import (
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
)

var sanitizerNotFirst = &diag.Rule{
	Name:    "sanitizer-not-first",
	Command: diag.Check,
	Summary: "A library brings AddressSanitizer's runtime into a program that was not linked with it.",
	Explanation: `The runtime replaces malloc, so it stops the program unless it is the first library loaded. That
holds only if the program itself is linked with -fsanitize=address. Both check and audit report it.`,
}

// SanitizerOrder is AddressSanitizer's runtime, loaded after another library.
var SanitizerOrder = &Rule{
	Check: sanitizerNotFirst, Audit: sanitizerNotFirst,
	Cause: func(_ Host, f loader.Failure) string {
		if f.Kind != loader.LateSanitizer {
			return ""
		}
		return f.Process.RealPath(f.By.Path)
	},
	Describe: func(d *Diagnostic, h Host, f loader.Failure) {
		d.Reason, d.Lead = f.Name+" is not the first library loaded", whoNeeds
		d.Users.Add(h.Name(f.By))
		d.Libraries.Add(f.Name)
		h.Fix(d, f)
	},
}
