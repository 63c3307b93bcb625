package link

import (
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/diag"
)

var externC = rule{&diag.Rule{
	Name:    "extern-c-mismatch",
	Command: diag.Check,
	Summary: "One side has the function under its C name, the other under its C++ name.",
	Explanation: `C++ mangles the parameter types into a function's name, and C does not. The two meet only if the C++
side declares the function extern "C".`,
}, diagnoseExternC}

func diagnoseExternC(p *pass, f *failure) *cause {
	reason, advice := "C++ code asks for a C function by a C++ name", `declare it inside extern "C" { }, around the #include if the header has no guard`
	if !cxxname.IsMangled(f.Symbol) {
		reason, advice = "a function is asked for by its C name, but compiled as C++", `declare it extern "C" where it is defined, or compile that file as C`
	}
	return nearMissCause(p, f, func(name string) bool {
		// A method cannot be a C function, though a header included inside a namespace can be.
		return cxxname.IsMangled(name) != cxxname.IsMangled(f.Symbol) && len(cxxname.Parts(f.Symbol)) <= 2
	}, reason, advice)
}
