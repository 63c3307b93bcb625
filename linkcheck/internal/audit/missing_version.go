package audit

import (
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/prose"
)

var missingVersion = &Rule{
	Name:    "missing-version",
	Summary: "A library lacks a symbol version that a file was linked against.",
	Explanation: `glibc refuses to load a file that needs a version, such as GLIBC_2.38 or GLIBCXX_3.4.32, which the
library it finds does not define. The file was built against a newer library than the one that it gets.`,
	check: func(a *auditor, r reporter) {
		versions := map[*cause]*set{}
		for _, s := range a.scenes {
			for _, v := range s.Versions {
				if a.versionShadow(s, v) != nil {
					continue
				}
				c, isNew := r.failure(s, s.versionSeverity(v), a.realPath(v.In.Path), v.By)
				if isNew {
					versions[c], c.lead = &set{}, usesSymbols
					c.note(a.winner(v.In))
					c.advise("use a newer " + v.In.Name + ", or build against one as old as this")
				}
				versions[c].add(v.Version)
				c.reason = v.In.Name + " lacks version " + prose.List(slices.Sorted(slices.Values(versions[c].names)), 3)
				c.libraries.add(v.In.Name)
				c.symbols.add(v.Symbols...)
			}
		}
	},
}

// versionSeverity is an error only if the library that falls short is the one that will be loaded.
func (s *scene) versionSeverity(v loader.MissingVersion) finding.Severity {
	switch {
	case v.In.Found.Rule == loader.StandIn || v.By.Found.Rule == loader.StandIn || s.foreign:
		return finding.Warning
	case s.kind == plugin && isExtension(s.file) && (v.In.Found.Owner != nil && !loader.IsCoreRuntime(v.In.Name) && s.host == nil || v.In.Name == "libc.so.6"):
		// An interpreter may bring its own C++ runtime, but not its own C library.
		return finding.Error
	}
	return s.severity()
}
