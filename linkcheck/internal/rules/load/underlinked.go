package load

import (
	"fmt"

	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
)

// Underlinked is a symbol that a library leaves to whatever loads it. Each command knows other programs
// that may supply it, and passes the rule only what none of those does.
var Underlinked = &Rule{
	Check: &diag.Rule{
		Name:    "underlinked-library",
		Command: diag.Check,
		Summary: "A shared library links, but leaves symbols for which it brings no provider.",
		Explanation: `A shared library may leave symbols undefined, and then fails in any process that does not happen to
supply them. This is a warning, with the cause that the other rules find. It is silent when a
program of the project exports the symbol, and for a MODULE that calls a well-known host such as
Python.`,
	},
	Audit: &diag.Rule{
		Name:    "plugin-symbol",
		Command: diag.Audit,
		Summary: "A library that nothing links uses a symbol that neither its libraries nor a shipped host define.",
		Explanation: `A library that no program needs is taken for a plugin, and is tried in each shipped program that calls
dlopen. Symbols of well-known hosts, such as Python, Node.js, PHP and nginx, are left to them. What remains must
come from a host that is not in the artifact, or the plugin is underlinked.`,
	},
	Cause: func(_ Host, f loader.Failure) string {
		if f.Kind != loader.Undefined {
			return ""
		}
		return f.Process.RealPath(f.By.Path)
	},
	Describe: DescribeUndefined,
}

// MissingSymbol is what Underlinked is called in a shipped program, which has no host to supply anything.
var MissingSymbol = &diag.Rule{
	Name:    "missing-symbol",
	Command: diag.Audit,
	Summary: "Nothing in a program's process defines a symbol that it or one of its libraries uses.",
	Explanation: `Every library is found, but one is not the build that was linked against, or a library was never
linked with what it calls. Symbols are bound as under LD_BIND_NOW; with lazy binding, a missing function
fails at its first call instead.`,
}

// DescribeUndefined adds a symbol that nothing in the process defines.
func DescribeUndefined(d *Diagnostic, h Host, f loader.Failure) {
	d.Undefined(h.Name(f.By), f.Symbol.Name)
}

// Undefined adds a symbol that a file of any format uses and does not get.
func (d *Diagnostic) Undefined(user, symbol string) {
	d.Users.Add(user)
	d.Symbols.Add(symbol)
	d.Reason, d.Lead = fmt.Sprintf("%d symbols are undefined", len(d.Symbols.Names)), whoNeeds
	if len(d.Symbols.Names) == 1 {
		d.Reason = listSymbols(d.Symbols.Names) + " is undefined"
	}
}
