package audit

import (
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/rules/load"
)

var pluginSymbol = rule{load.Underlinked.Audit, func(r reporter) {
	for _, s := range r.loads.contexts {
		for _, f := range s.failures {
			if key := load.Underlinked.Cause(r.host, f); key != "" && s.kind == plugin {
				reportPluginSymbol(r, s, f, key)
			}
		}
	}
}}

func reportPluginSymbol(r reporter, s *loadContext, f loader.Failure, key string) {
	severity := finding.Warning
	if s.host == nil && r.python.importFails(s, f.Symbol) {
		severity = finding.Error
	}
	c, isNew := r.failure(s, severity, key)
	if isNew && s.host != nil {
		c.Note("The host that provides most is " + r.objectName(s.host.entry) + ".")
	}
	if !c.Symbols.Has(f.Symbol.Name) {
		r.suggestDefiner(c, f)
	}
	load.Underlinked.Describe(&c.Diagnostic, r.host, f)
}
