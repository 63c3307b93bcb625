package linker

import (
	"debug/elf"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/objfile"
)

func (l *Link) predictOutput() {
	out := &objfile.Module{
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
	out.RELR = l.packsUnversioned()

	// The output lives on, so it gets lists of just the size that they turn out to need.
	exports := l.symbols.spareExports[:0]
	l.imports = l.symbols.spareImports[:0]
	for s := range l.symbols.all() {
		switch {
		case s.defined():
			// name@@V is in the table twice.
			if (s.version == "" || s.definition.NonDefault) && (l.isExported(s) || l.exportsAsUnique(s)) {
				exports = append(exports, l.exported(s))
			}
		case (s.referrer != nil || l.importsForced(s)) && !s.reported && s.visibility == objfile.Default && !l.optimisedAway(s):
			l.addImport(out, s)
		}
	}
	l.importIdleWraps()
	l.symbols.spareExports, l.symbols.spareImports = exports, l.imports
	out.SetImports(slices.Clone(l.imports))
	l.imports = nil
	out.SetExports(slices.Clone(exports))
	l.Output = out
}

// packsUnversioned counts on the start files, which give all but a fixed program a relative relocation.
func (l *Link) packsUnversioned() bool {
	unversioned := l.line.packs && l.does.has(packsWithoutVersion)
	if l.line.packsForGlibc {
		unversioned = l.does.has(neverAddsRELRVersion)
	}
	return unversioned && l.line.kind != fixedProgram && slices.ContainsFunc(l.Inputs, func(in *Input) bool { return strings.Contains(filepath.Base(in.Path), "crtbegin") })
}

func (l *Link) setRunPath(out *objfile.Module) {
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
	export := objfile.Symbol{Name: s.name, Hash: s.hash, Kind: objfile.Defined, Absolute: s.synthetic || s.definition.Absolute}
	export.Untyped = s.synthetic || s.owner.bytecode
	export.Doubtful = !export.Untyped && s.owner.doubtful && l.does.has(pullsAgainAfterOptimising)
	if d := s.definition; d != nil {
		export.Zeroed = d.Kind == objfile.Common || d.Section != 0 && !s.owner.bytecode && s.owner.Sections[d.Section].Type == elf.SHT_NOBITS
		export.Type, export.Weak, export.Version, export.NonDefault = d.Type, d.Weak, d.Version, d.NonDefault
		export.Visibility = s.visibility
		// GCC makes a weak definition strong once it is told that this one prevails.
		export.Weak = export.Weak && (!s.owner.bytecode || s.owner.IR.IsLLVM())
	}
	if rule := l.versions.Match(s.name); rule != nil && export.Version == "" {
		export.Version = rule.Version
	}
	return export
}

func (l *Link) importsForced(s *symbol) bool {
	return s.forced && l.does.has(importsForcedSymbols) && l.provider(s) != nil && l.provider(s).NeededBy == nil
}

// importIdleWraps adds what a --wrap leaves behind when nothing refers to its symbol.
func (l *Link) importIdleWraps() {
	if l.line.gcSections || l.line.IsProgram() {
		return
	}
	add := func(s *symbol, weak bool) {
		if !s.defined() && s.referrer == nil && l.provider(s) == nil {
			l.imports = append(l.imports, objfile.Symbol{Name: s.name, Hash: s.hash, Weak: weak, Unused: true, Untyped: true})
		}
	}
	for _, name := range l.line.wrapped {
		s, wrapper := l.symbols.named(name), l.symbols.named("__wrap_"+name)
		if s.lazy != nil && l.does.has(importsWrappedMemberSymbols) {
			add(s, true)
		}
		if s.owner != nil && wrapper.lazy == nil && l.does.has(importsIdleWrappers) {
			add(wrapper, s.definition.Weak)
		}
	}
}

// importsUnused reports whether a symbol that no relocation uses is imported all the same.
func (l *Link) importsUnused(s *symbol, provider *Input) bool {
	switch {
	case s.wrapped && provider == nil && s.lazy == nil:
		return false
	case l.does.has(importsWhatLibrariesMention):
		return provider != nil || s.seenByLibrary
	case l.does.has(importsDeadSymbols):
		return true
	}
	return !l.line.gcSections || s.forced && l.does.has(importsForcedSymbols)
}

// rewritesCalls reports whether calls to the symbol become direct thread-local access.
func (l *Link) rewritesCalls(s *symbol) bool {
	return l.line.IsProgram() && (s.name == "__tls_get_addr" || s.name == "___tls_get_addr")
}

func (l *Link) addImport(out *objfile.Module, s *symbol) {
	provider := l.provider(s)
	if !s.live && !l.importsUnused(s, provider) || (provider == nil || s.version != "") && l.linkerDefines(s) {
		return
	}
	if provider == nil && s.binding == strongly && l.does.has(judgesEachReference) && !l.Partial && l.mustResolve(s) {
		return // only weak references are live, or the link would have failed
	}
	imported := objfile.Symbol{
		Name: s.name, Hash: s.hash, Weak: l.isWeakImport(s, provider) && !(s.forced && l.does.has(forcesStrongImport)),
		Unused: !s.live || l.rewritesCalls(s), Doubtful: !s.certain && !s.forced,
	}
	l.typeImport(&imported, s)
	if !l.does.has(allowsVersionedUndefined) {
		imported.Version = s.version
	}
	if provider != nil && !provider.Dropped && (provider.NeededBy == nil || provider.used) {
		definition := l.definitionIn(provider, s)
		if definition.Absolute && l.does.has(inlinesAbsoluteImports) || s.version != "" && !definition.NonDefault && l.does.has(bindsDefaultVersionLate) {
			return
		}
		if imported.Weak && (!definition.Weak || l.does.has(copiesAreStrong)) &&
			!definition.Type.IsCode() && l.does.has(copiesTakeDefinitionBinding) && l.isCopied(s) {
			imported.Weak = false
		}
		need := objfile.VersionNeed{Library: provider.NeededName(), Version: definition.Version}
		if imported.Version = need.Version; need.Version != "" && !slices.Contains(out.VersionNeeds, need) {
			out.VersionNeeds = append(out.VersionNeeds, need)
		}
		if definition.Weak && !definition.Type.IsCode() && l.does.has(importsStrongAliases) {
			l.importAlias(&imported, provider)
		}
	}
	l.imports = append(l.imports, imported)
}

// importAlias adds an import that the loader ignores, but that later links must resolve.
func (l *Link) importAlias(weak *objfile.Symbol, provider *Input) {
	alias, ok := provider.Module().StrongAlias(weak.Name)
	if !ok || slices.ContainsFunc(l.imports, func(other objfile.Symbol) bool { return other.Name == alias.Name }) {
		return
	}
	if s := l.symbols.named(alias.Name); !s.defined() && s.referrer == nil && l.provider(s) == provider {
		l.imports = append(l.imports, objfile.Symbol{
			Name: alias.Name, Hash: alias.Hash, Version: alias.Version, Type: alias.Type, Weak: weak.Weak, Unused: true, Doubtful: weak.Doubtful,
		})
	}
}
