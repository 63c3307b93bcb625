package audit

import (
	"cmp"
	"path"
	"slices"

	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/rules/load"
)

var missingSymbol = rule{load.MissingSymbol, func(r reporter) {
	for _, s := range r.loads.contexts {
		for _, f := range s.failures {
			if f.Kind == loader.Undefined && s.kind != plugin {
				reportUndefined(r, s, f)
			}
		}
	}
}}

func reportUndefined(r reporter, s *loadContext, u loader.Failure) {
	// The cause is the library that should have had the symbol if that is known, and otherwise its user.
	suspects := s.suspects(u)
	culprit := u.By
	if len(suspects) == 1 {
		culprit = suspects[0]
	}
	c, isNew := r.failure(s, s.symbolSeverity(), r.realPath(culprit.Path))
	known := c.Symbols.Has(u.Symbol.Name)
	load.DescribeUndefined(&c.Diagnostic, r.host, u)
	if known {
		return
	}
	if u.By != s.Objects[0] {
		c.Libraries.Add(cmp.Or(u.By.Module.SONAME, path.Base(u.By.Path)))
	}
	if r.suggestDefiner(c, u) {
		return
	}
	for _, suspect := range suspects {
		c.Libraries.Add(suspect.Name)
	}
	if isNew && len(suspects) == 1 {
		c.Note(load.Taken(r.host, culprit))
		c.Advice.Add("use the build of " + culprit.Name + " that it was linked against")
	}
}

// suspects lists the loaded libraries that an import may have been linked against.
func (s *loadContext) suspects(u loader.Failure) []*loader.Object {
	var suspects []*loader.Object
	sources := versionSources(u.By, u.Symbol)
	for _, name := range u.By.Module.Needed {
		if object := s.Loaded(name); object != nil && (slices.Contains(sources, name) || len(sources) == 0 && !loader.IsCoreRuntime(name)) {
			suspects = append(suspects, object)
		}
	}
	return suspects
}
