package audit

import "linkgraph/linkcheck/finding"

var pluginSymbol = &Rule{
	Name:    "plugin-symbol",
	Summary: "A library that nothing links uses a symbol that neither its libraries nor a shipped host define.",
	Explanation: `A library that no program needs is taken for a plugin, and is tried in each shipped program that calls
dlopen. Symbols of Python, Perl, Ruby, Lua, R and Node.js are left to the interpreter. What remains must come from a host
that is not in the artifact, or the plugin is underlinked.`,
	check: func(a *auditor, r reporter) {
		for _, s := range a.scenes {
			if s.kind != plugin {
				continue
			}
			for _, u := range a.undefined(s) {
				if a.symbolShadow(s, u) != nil {
					continue
				}
				severity := finding.Warning
				if s.host == nil && a.importFails(s, &u.Symbol) {
					severity = finding.Error
				}
				c, isNew := r.failure(s, severity, a.realPath(u.By.Path), u.By)
				if isNew && s.host != nil {
					c.note("The host that provides most is " + a.objectName(s.host.entry) + ".")
				}
				if !c.symbols.has[u.Symbol.Name] {
					c.symbols.add(u.Symbol.Name)
					c.reason, c.lead = undefinedReason(c), usesSymbols
					a.suggestDefiner(c, u)
				}
			}
		}
	},
}
