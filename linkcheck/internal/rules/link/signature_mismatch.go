package link

import (
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/diag"
)

var signatureMismatch = rule{&diag.Rule{
	Name:    "signature-mismatch",
	Command: diag.Check,
	Summary: "A C++ function is defined with other parameters or qualifiers than it is declared with.",
	Explanation: `Parameter types and a method's qualifiers are part of a C++ function's mangled name. A definition
that differs from the declaration is another overload, so both sides compile. The finding says so if it
is another instance of a template, or if a macro makes the two sides see a header differently.`,
}, func(p *pass, f *failure) *cause {
	return nearMissCause(p, f, func(name string) bool { return cxxname.IsMangled(name) && cxxname.IsMangled(f.Symbol) },
		"the function is defined only with another signature", "make the declaration and the definition agree, or define this overload")
}}
