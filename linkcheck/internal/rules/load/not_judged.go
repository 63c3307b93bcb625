package load

import "linkgraph/linkcheck/internal/diag"

// NotJudged keeps a file from passing as clean. The loader gives it no failure, so it has no Cause.
var NotJudged = &Rule{
	Check: &diag.Rule{
		Name:    "not-analysed",
		Command: diag.Check,
		Summary: "A link uses something that linkgraph does not model, so no verdict on it is certain.",
		Explanation: `The link command could not be read, or it has an option or input that could change the verdict and
is not modelled. This warning keeps the target from passing as clean. Any failure found in such a
link is a warning too.`,
	},
	Audit: &diag.Rule{
		Name:    "not-audited",
		Command: diag.Audit,
		Summary: "A file could not be judged in full.",
		Explanation: `A file for another CPU or C library needs that system's libraries, which --root supplies; without them
only what the artifact itself holds is checked. That is a note if it is shipped beside files that could be
judged, and otherwise a warning. So is a file that may not be read, or whose .note.dlopen is malformed.`,
	},
	Effect: "could not be judged in full",
}
