package linker

import (
	"path/filepath"
	"slices"

	"linkgraph/linkcheck/internal/objfile"
)

func (l *Link) predictOutput() {
	out := &objfile.Shared{
		Path: l.line.Output, Arch: l.arch, SONAME: l.line.SONAME, Program: l.line.IsProgram(),
		NoDefaultLibs: l.line.noDefaultLibs, Partial: l.Partial,
	}
	if out.Program {
		out.Interpreter = l.line.interpreter
	}
	// A library that a group takes on its second pass still has its place on the line.
	for _, in := range slices.SortedStableFunc(slices.Values(l.libraries), func(a, b *Input) int { return int(a.position - b.position) }) {
		if !in.Dropped && (in.NeededBy == nil || in.used) {
			out.Needed = append(out.Needed, in.NeededName())
		}
	}
	out.Static = out.Program && len(out.Needed) == 0
	if l.versions != nil {
		out.Versions = l.versions.Versions
	}
	l.setRunPath(out)

	var exports []objfile.Symbol
	for s := range l.symbols.all() {
		switch {
		case s.defined():
			// name@@V is in the table twice.
			if (s.version == "" || s.definition.NonDefault) && l.isExported(s) {
				exports = append(exports, l.exported(s))
			}
		case s.referrer != nil && !s.reported && s.visibility == objfile.Default:
			l.addImport(out, s)
		}
	}
	out.SetExports(exports)
	l.Output = out
}

func (l *Link) setRunPath(out *objfile.Shared) {
	entries := l.line.rpath
	if entries == nil && l.does.has(readsRunPathVariable) {
		entries = filepath.SplitList(l.setting.Getenv("LD_RUN_PATH"))
	}
	switch {
	case len(entries) == 0:
	case l.line.newTags.or(!l.setting.Linker.WritesRPath):
		out.RunPath = entries
	default:
		out.RPath = entries
	}
}

func (l *Link) exported(s *symbol) objfile.Symbol {
	export := objfile.Symbol{Name: s.name, Hash: s.hash, Kind: objfile.Defined}
	if d := s.definition; d != nil {
		export.Type, export.Weak, export.Version, export.NonDefault = d.Type, d.Weak, d.Version, d.NonDefault
	}
	if rule := l.versions.Match(s.name); rule != nil && export.Version == "" {
		export.Version = rule.Version
	}
	return export
}

// importsUnused reports whether a symbol that no relocation uses is imported all the same.
func (l *Link) importsUnused(s *symbol, provider *Input) bool {
	switch {
	case l.does.has(importsWhatLibrariesMention):
		return provider != nil || s.seenByLibrary
	case l.does.has(importsDeadSymbols):
		return provider != nil || s.binding == weakly || !l.mustResolve(s)
	}
	return !l.line.gcSections
}

func (l *Link) addImport(out *objfile.Shared, s *symbol) {
	provider := l.provider(s)
	if !s.live && !l.importsUnused(s, provider) || provider == nil && l.linkerDefines(s) {
		return
	}
	imported := objfile.Symbol{
		Name: s.name, Hash: s.hash, Version: s.version, Weak: l.isWeakImport(s, provider), Unused: !s.live, Doubtful: !s.certain,
	}
	if provider != nil && !provider.Dropped && (provider.NeededBy == nil || provider.used) {
		_, definition := l.findInScope(s)
		need := objfile.VersionNeed{Library: provider.NeededName(), Version: definition.Version}
		if imported.Version = need.Version; need.Version != "" && !slices.Contains(out.VersionNeeds, need) {
			out.VersionNeeds = append(out.VersionNeeds, need)
		}
	}
	out.Imports = append(out.Imports, imported)
}
