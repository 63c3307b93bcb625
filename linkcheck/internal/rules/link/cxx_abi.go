package link

import (
	"strings"

	"linkgraph/linkcheck/internal/diag"
)

var cxxABI = rule{&diag.Rule{
	Name:    "cxx-abi-mismatch",
	Command: diag.Check,
	Summary: "The two sides were compiled for different C++ standard libraries or string ABIs.",
	Explanation: `The standard library's types are part of a function's mangled name. They differ between libstdc++
and libc++, and between the two values of _GLIBCXX_USE_CXX11_ABI. Both sides of an interface that
passes such types must be compiled alike.`,
}, diagnoseABI}

func usesLibcxx(symbol string) bool { return strings.Contains(symbol, "St3__1") }

func usesNewStrings(symbol string) bool {
	return strings.Contains(symbol, "St7__cxx11") || strings.Contains(symbol, "B5cxx11")
}

func diagnoseABI(p *pass, f *failure) *cause {
	usesStandardLibrary := func(symbol string) bool { return strings.Contains(symbol, "St") || strings.Contains(symbol, "Ss") }
	if why := nearMissCause(p, f, func(name string) bool {
		return usesLibcxx(name) != usesLibcxx(f.Symbol) && usesStandardLibrary(name) && usesStandardLibrary(f.Symbol)
	}, "one side uses libc++ and the other libstdc++", "compile both with the same -stdlib="); why != nil {
		return why
	}
	value := "1"
	if usesNewStrings(f.Symbol) {
		value = "0"
	}
	return nearMissCause(p, f, func(name string) bool {
		// The old std::string is "Ss", and a function that only returns one differs by its tag alone.
		old, current := name, f.Symbol
		if value == "1" {
			old, current = current, old
		}
		return usesNewStrings(current) && !usesNewStrings(old) &&
			(strings.Contains(old, "Ss") || strings.Contains(old, "Sb") || strings.Contains(old, "St4list") || strings.Contains(current, "B5cxx11"))
	}, "the two sides use different std::string ABIs", "compile the code that uses it with _GLIBCXX_USE_CXX11_ABI="+value+", or get a build of the library that matches")
}
