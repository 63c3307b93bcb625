package audit

import (
	"cmp"
	"fmt"
	"path"

	"linkgraph/linkcheck/internal/loader"
)

var missingSymbol = &Rule{
	Name:    "missing-symbol",
	Summary: "Nothing in a program's process defines a symbol that it or one of its libraries uses.",
	Explanation: `Every library is found, but one is not the build that was linked against, or a library was never
linked with what it calls. Symbols are bound as under LD_BIND_NOW; with lazy binding, a missing function
fails at its first call instead.`,
	check: func(a *auditor, r reporter) {
		for _, s := range a.scenes {
			if s.kind == plugin {
				continue
			}
			for _, u := range a.undefined(s) {
				if a.symbolShadow(s, u) == nil {
					reportUndefined(r, s, u)
				}
			}
		}
	},
}

func reportUndefined(r reporter, s *scene, u loader.Unresolved) {
	// The cause is the library that should have had the symbol if that is known, and otherwise its user.
	suspects := s.suspects(u)
	culprit := u.By
	if len(suspects) == 1 {
		culprit = suspects[0]
	}
	c, isNew := r.failure(s, s.symbolSeverity(), r.realPath(culprit.Path), u.By)
	if c.symbols.has[u.Symbol.Name] {
		return
	}
	c.symbols.add(u.Symbol.Name)
	c.reason, c.lead = undefinedReason(c), usesSymbols
	if u.By != s.Objects[0] {
		c.libraries.add(cmp.Or(u.By.Module.SONAME, path.Base(u.By.Path)))
	}
	if r.suggestDefiner(c, u) {
		return
	}
	for _, suspect := range suspects {
		c.libraries.add(suspect.Name)
	}
	if isNew && len(suspects) == 1 {
		c.note(r.winner(culprit))
		c.advise("use the build of " + culprit.Name + " that it was linked against")
	}
}

func undefinedReason(c *cause) string {
	if len(c.symbols.names) == 1 {
		return listSymbols(c.symbols.names) + " is undefined"
	}
	return fmt.Sprintf("%d symbols are undefined", len(c.symbols.names))
}

// suspects lists the loaded libraries that an import may have been linked against.
func (s *scene) suspects(u loader.Unresolved) []*loader.Object {
	if source := s.Loaded(versionSource(u)); source != nil {
		return []*loader.Object{source}
	}
	var suspects []*loader.Object
	for _, name := range u.By.Module.Needed {
		if object := s.Loaded(name); object != nil && !loader.IsCoreRuntime(name) {
			suspects = append(suspects, object)
		}
	}
	return suspects
}
