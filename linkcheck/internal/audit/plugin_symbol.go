package audit

import (
	"path"
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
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
	if s.host == nil && r.python.importFails(s, f.Symbol) || r.failsInNamedHost(s, f.Symbol) {
		severity = finding.Error
	}
	// Many in one folder are the modules of a host that is not there.
	const many = 3
	dir := path.Dir(s.file.path)
	hostless := severity == finding.Warning && !isExtension(s.file) && r.underlinkedIn(dir) >= many && r.definer(f) == nil
	if hostless {
		key = dir
	}
	c, isNew := r.failure(s, severity, key)
	switch {
	case hostless:
		c.Advice.Add("name the program that loads them with --host FILE")
	case isNew && s.inNamedHost():
		c.Note("The host is " + r.objectName(s.host.entry) + ".")
	case isNew && s.host != nil:
		c.Note("The host that provides most is " + r.objectName(s.host.entry) + ".")
	}
	if s.Musl() && loader.NeedsGlibc(f.By.Module) {
		c.Note(r.objectName(f.By) + " is built for glibc, and this system has musl.")
	}
	if !c.Symbols.Has(f.Symbol.Name) {
		r.suggestDefiner(c, f)
	}
	load.Underlinked.Describe(&c.Diagnostic, r.host, f)
}

// failsInNamedHost allows for another plugin, or another package, that is loaded first.
func (p *pass) failsInNamedHost(s *loadContext, symbol *objfile.Symbol) bool {
	return s.inNamedHost() && len(s.Missing) == 0 && !p.python.hasRequirements() &&
		!slices.ContainsFunc(p.binaries, func(b *binary) bool { return !b.module.Program && load.Defines(b.module, symbol) })
}

func (p *pass) underlinkedIn(dir string) int {
	if p.underlinked == nil {
		p.underlinked = map[string]int{}
		for _, s := range p.loads.contexts {
			if s.kind == plugin && slices.ContainsFunc(s.failures, func(f loader.Failure) bool { return f.Kind == loader.Undefined }) {
				p.underlinked[path.Dir(s.file.path)]++
			}
		}
	}
	return p.underlinked[dir]
}
