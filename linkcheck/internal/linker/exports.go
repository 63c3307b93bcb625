package linker

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/ldscript"
	"linkgraph/linkcheck/internal/objfile"
)

// HiddenBy is what keeps a definition out of the dynamic symbol table.
type HiddenBy uint8

// The things that can hide a symbol.
const (
	Exported HiddenBy = iota
	ByVisibility
	ByVersionScript
	ByExcludeLibs
	// The rest are for Windows. ByDllexport and ByDefFile: only what is marked or listed is exported.
	ByDllexport
	ByDefFile
	ByExcludeAll
	ByExcludeSymbols
	// ByWeakness, ByImport and ByRuntime: automatic export leaves out what is weak, what is imported under
	// the same name, and the runtime's own.
	ByWeakness
	ByImport
	ByRuntime
)

func (l *Link) excludes(in *Input) bool {
	if _, isArchive := in.File.(*objfile.Archive); !isArchive || len(l.line.excludeLibs) == 0 {
		return l.line.ArchivesObjects && in.mode.wholeArchive && slices.Contains(l.line.excludeLibs, "ALL")
	}
	name := filepath.Base(in.named)
	return slices.ContainsFunc(l.line.excludeLibs, func(lib string) bool { return lib == "ALL" || lib == name || lib+".a" == name })
}

func (s *symbol) hidden() bool { return s.visibility == objfile.Hidden || s.excluded }

func (l *Link) hiddenBy(s *symbol) HiddenBy {
	if l.arch.Windows {
		return l.hiddenOnWindows(s)
	}
	if s.visibility == objfile.Hidden {
		return ByVisibility
	}
	if s.excluded {
		return ByExcludeLibs
	}
	if s.definition != nil && s.definition.Version != "" {
		applies := l.does.has(nodeHidesSymver) || l.does.has(nodeHidesOldSymver) && s.definition.NonDefault
		if applies && l.versions.HidesInNode(s.name, s.definition.Version) {
			return ByVersionScript
		}
	} else if rule := l.versions.Match(s.name); rule != nil && rule.Local {
		overridden := l.does.has(libraryOverridesLocal) && l.line.IsProgram() && (s.seenByLibrary || l.libraryMentions(s)) &&
			!slices.ContainsFunc(l.versions.Rules, func(r ldscript.Rule) bool { return r.Pattern == "*" })
		if !overridden {
			return ByVersionScript
		}
	}
	return Exported
}

// isExported reports whether a definition goes into the dynamic symbol table. A program exports only
// what it is told to, and what a library on the line mentions.
func (l *Link) isExported(s *symbol) bool {
	if s.internalised {
		return false
	}
	if l.line.IsProgram() && !l.line.exportDynamic && !s.seenByLibrary && l.exports.Match(s.name) == nil && !l.libraryMentions(s) {
		if rule := l.versions.Match(s.name); rule == nil || rule.Local || !l.does.has(scriptExportsFromProgram) {
			return false
		}
	}
	return l.hiddenBy(s) == Exported
}

func (l *Link) exportsAsUnique(s *symbol) bool {
	return l.does.has(exportsUniqueSymbols) && s.owner != nil && s.definition.Unique && !s.owner.bytecode &&
		s.owner.isLive(s.definition.Section) && l.hiddenBy(s) == Exported
}

func (l *Link) libraryMentions(s *symbol) bool {
	position, _ := l.findInScope(s)
	return position >= 0
}

func (l *Link) checkVersionScript() {
	if l.Partial {
		return
	}
	script := strings.Join(l.line.VersionScripts, ", ")
	for s := range l.symbols.all() {
		if s.excluded && l.does.has(excludesBeforeVersioning) || s.visibility == objfile.Hidden && l.does.has(versionsOnlyVisible) {
			continue
		}
		if s.owner != nil && s.version != "" && l.line.kind == sharedObject && (l.versions == nil || !slices.Contains(l.versions.Versions, s.version)) {
			l.report(Problem{
				Kind: VersionScriptMismatch, Symbol: s.name, Version: s.version, User: s.owner.place(), Name: script,
				Detail: "is given a version that no version script defines",
			})
		}
	}
	if l.versions == nil || !l.does.has(honoursNoUndefinedVersion) || !l.line.undefinedVersion.or(l.does.has(rejectsUndefinedVersion)) {
		return
	}
	for _, rule := range l.versions.Rules {
		if rule.Wildcard || rule.Demangled || rule.Local && !l.does.has(checksLocalNamesInScript) {
			continue
		}
		if !slices.ContainsFunc([]string{"", rule.Version}, func(version string) bool {
			s := l.symbols.find(rule.Pattern, version, objfile.Hash(rule.Pattern))
			return s != nil && (s.defined() || l.linkerDefines(s) || s.lazy != nil && l.definingLibrary(s) == nil)
		}) {
			l.report(Problem{Kind: VersionScriptMismatch, Symbol: rule.Pattern, Name: script, Detail: "is listed in the version script but not defined"})
		}
	}
}
