package audit

import (
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// undefined lists the symbols of a scene that no missing library or version accounts for.
func (a *auditor) undefined(s *scene) []loader.Unresolved {
	if len(s.Unresolved) == 0 || s.NoLoader {
		return nil
	}
	gaps := s.gaps()
	var reachesGap map[*loader.Object]bool
	return slices.DeleteFunc(slices.Clone(s.Unresolved), func(u loader.Unresolved) bool {
		excused := memo.Get(&reachesGap, u.By, func() bool { return s.reaches(u.By, gaps) })
		from := s.Loaded(versionSource(u))
		if excused && (from == nil || s.reaches(from, gaps)) || from != nil && from.Found.Rule == loader.StandIn {
			return true
		}
		return slices.ContainsFunc(s.Versions, func(v loader.MissingVersion) bool { return v.By == u.By && v.Version == u.Symbol.Version }) ||
			(s.kind == plugin || !s.Objects[0].Module.Program) && (s.expectsOfHost(u.Symbol.Name) || a.interpreterDefines(s, &u.Symbol))
	})
}

// symbolSeverity doubts a symbol while the scene lacks a library, or makes do with a stand-in.
func (s *scene) symbolSeverity() finding.Severity {
	if s.kind == plugin || !s.Objects[0].Module.Program {
		return finding.Warning
	}
	for at := s; at != nil; at = at.host {
		if len(at.Missing) > 0 && (s.kind != program || len(s.gaps()) > 0) {
			return finding.Warning
		}
	}
	return s.severity()
}

// versionSource names the library that a versioned import was linked against, or is empty.
func versionSource(u loader.Unresolved) string {
	needs := u.By.Module.VersionNeeds
	if at := slices.IndexFunc(needs, func(need objfile.VersionNeed) bool { return need.Version == u.Symbol.Version }); at >= 0 {
		return needs[at].Library
	}
	return ""
}

// mayDefine reports whether an import could be meant for a missing library.
func (s *scene) mayDefine(library string, u loader.Unresolved) bool {
	if source := versionSource(u); source != "" {
		return source == library
	}
	return !s.expectsOfHost(u.Symbol.Name)
}

// suggestDefiner names a shipped library that would supply a symbol if it were linked.
func (a *auditor) suggestDefiner(c *cause, u loader.Unresolved) bool {
	for _, other := range a.members {
		if other.shared.SONAME == "" || !suits(other.shared, u.By.Module) || !defines(other.shared, &u.Symbol) {
			continue
		}
		c.libraries.add(other.shared.SONAME)
		c.note(a.display(other.path) + " has a definition, but is not loaded.")
		if m := a.memberOf(u.By); m != nil {
			c.advise("link it with that library, or: " + shellCommand("patchelf", "--add-needed", other.shared.SONAME, a.fileArgument(m)))
		}
		return true
	}
	return false
}
