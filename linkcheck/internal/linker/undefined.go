package linker

import (
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/objfile"
)

// OptimiserDoubt is the doubt that Setting.Optimise can settle.
const OptimiserDoubt = "link-time optimisation may remove the code that uses it"

type definers struct{ inProgram, inLibrary []Kind }

// linkerSymbols says which linkers define each symbol.
var linkerSymbols = func() map[string]definers {
	table := map[string]definers{}
	add := func(names string, inProgram, inLibrary []Kind) {
		for name := range strings.FieldsSeq(names) {
			table[name] = definers{inProgram, inLibrary}
		}
	}
	add(`_end end _edata edata _etext etext __bss_start __ehdr_start _DYNAMIC _GLOBAL_OFFSET_TABLE_ _TLS_MODULE_BASE_
		.TOC. __global_pointer$ _gp _gp_disp __gnu_local_gp _SDA_BASE_ __exidx_start __exidx_end __bss_start__
		__bss_end__ _bss_end__ __end__`, Kinds, Kinds)
	add(`__executable_start __init_array_start __init_array_end __fini_array_start __fini_array_end __preinit_array_start
		__preinit_array_end __rela_iplt_start __rela_iplt_end __rel_iplt_start __rel_iplt_end`, Kinds, []Kind{Gold, LLD, Mold})
	add("__dso_handle", []Kind{LLD, Mold}, []Kind{LLD, Mold})
	add("__etext", []Kind{BFD, Gold}, []Kind{BFD, Gold})
	add("__GNU_EH_FRAME_HDR", []Kind{BFD, Mold}, []Kind{Mold})
	add("__tdata_start", []Kind{BFD}, nil)
	// In a program, calls to these are rewritten into direct thread-local access.
	add("__tls_get_addr ___tls_get_addr", Kinds, nil)
	return table
}()

func boundedSection(symbol string) (string, bool) {
	if name, ok := strings.CutPrefix(symbol, "__start_"); ok {
		return name, true
	}
	if name, ok := strings.CutPrefix(symbol, "__stop_"); ok {
		return name, true
	}
	return "", false
}

// isOwnVersion reports whether name@V means a definition to which the version script gives V.
func (l *Link) isOwnVersion(s *symbol) bool {
	own, rule := l.symbols.find(s.name, "", s.hash), l.versions.Match(s.name)
	return own != nil && own.defined() && rule != nil && rule.Version == s.version && !rule.Local
}

func (l *Link) linkerDefines(s *symbol) bool {
	if s.version != "" && l.does.has(allowsUndefinedInOwnVersion) && l.isOwnVersion(s) {
		return true
	}
	if name, ok := boundedSection(s.name); ok {
		for _, o := range l.objects {
			for i := range o.Sections {
				if o.Sections[i].Name == name && o.isLive(uint32(i)) {
					return true
				}
			}
		}
		// Bytecode does not show its sections.
		return l.hasBytecode()
	}
	if l.arch.Windows {
		return l.windowsDefines(s)
	}
	kinds := linkerSymbols[s.name].inLibrary
	if l.line.IsProgram() {
		kinds = linkerSymbols[s.name].inProgram
	}
	return slices.Contains(kinds, l.setting.Linker.Kind)
}

func (l *Link) onlyWarns() bool { return l.line.onlyWarns && !l.line.fatalWarnings }

// mustResolve reports whether the link fails if a used reference to the symbol finds no definition.
func (l *Link) mustResolve(s *symbol) bool {
	switch {
	case s.visibility != objfile.Default && (l.line.IsProgram() || !l.does.has(allowsHiddenUndefined)):
		return true
	case s.version != "" && !l.does.has(allowsVersionedUndefined) &&
		(!l.does.has(allowsUndefinedInOwnVersion) || l.versions == nil || !slices.Contains(l.versions.Versions, s.version)):
		return true
	}
	return l.line.objectUndefined.or(l.line.IsProgram()) && !l.onlyWarns()
}

func (l *Link) checkObjectReferences() {
	if l.Partial {
		return
	}
	for _, o := range l.objects {
		var used []bool
		for i, s := range o.symbols {
			given := &o.Symbols[i]
			strong := !given.Weak || s.binding == strongly && !l.does.has(judgesEachReference)
			if s.defined() || given.Kind == objfile.Defined {
				continue
			}
			misbound := l.does.has(bindsHiddenToLibrary) && (s.excluded || s.visibility != objfile.Default) && l.definingLibrary(s) != nil
			if !strong && !misbound {
				continue
			}
			p := Problem{Kind: Undefined, Symbol: s.name, Version: s.version, User: o.place()}
			if provider := l.provider(s); provider != nil && !misbound {
				if provider.NeededBy == nil || !s.wanted || given.Weak {
					continue
				}
				if provider.mode.copyNeeded {
					provider.used = true
					continue
				}
				p.Other.Input = provider // GNU ld's "DSO missing from command line", used or not
			} else {
				if !misbound && (!l.mustResolve(s) || l.linkerDefines(s) || l.copiesHidden(s)) {
					continue
				}
				if used == nil {
					used = o.usedSymbols()
				}
				if !used[i] && (given.Kind != objfile.Common || l.line.gcSections && !l.describedBy(o, s)) {
					continue
				}
			}
			if !s.certain && given.Kind == objfile.Undefined {
				p.Doubt = OptimiserDoubt
			}
			s.reported = true
			l.report(p)
		}
	}
	for _, name := range l.requiredNames() {
		if s := l.symbols.named(name); !s.defined() && l.provider(s) == nil && !l.linkerDefines(s) {
			l.report(Problem{Kind: Undefined, Symbol: name})
		}
	}
}

func (l *Link) knowsAllNeeded(in *Input) bool {
	return !slices.ContainsFunc(in.Module().Needed, func(name string) bool { return l.bySONAME[name] == nil })
}

// checksLibrary reports whether this library's undefined symbols fail the link.
func (l *Link) checksLibrary(in *Input) bool {
	if l.does.has(trustsSystemLibraries) && (strings.HasPrefix(in.named, l.sysroot+"/lib/") || strings.HasPrefix(in.named, l.sysroot+"/usr/lib/")) {
		return false
	}
	return l.does.has(followsNeeded) || l.knowsAllNeeded(in)
}

func (l *Link) checkCopyNeeded() {
	if l.does.has(refusesToCopyNeeded) && !l.Partial && l.line.mode.copyNeeded &&
		slices.ContainsFunc(l.libraries, func(in *Input) bool { return !l.knowsAllNeeded(in) }) {
		l.report(Problem{Kind: BadOption, Name: "--copy-dt-needed-entries"})
	}
}

func (l *Link) checkLibraryReferences() {
	libraries := slices.DeleteFunc(slices.Clone(l.libraries), func(in *Input) bool { return in.Dropped && !l.does.has(checksDroppedLibraries) })
	checks := l.ChecksLibraries && !l.onlyWarns() &&
		(!l.does.has(checksOnlyWhenAllNeededKnown) || !slices.ContainsFunc(libraries, func(in *Input) bool { return !l.knowsAllNeeded(in) }))
	if l.Partial || !checks && !l.line.IsProgram() {
		return
	}
	for _, in := range libraries {
		checked := checks && l.checksLibrary(in)
		imports := in.Module().Imports()
		for i := range imports {
			if imports[i].Weak {
				continue
			}
			if p, fails := l.judgeImport(in, &imports[i], checked); fails {
				if imports[i].Doubtful {
					p.Doubt = OptimiserDoubt
				}
				l.report(p)
			}
		}
	}
}

func (l *Link) describedBy(o *object, s *symbol) bool {
	l.ReadCode = true
	return o.describes(s)
}

func (l *Link) judgeImport(in *Input, imported *objfile.Symbol, checked bool) (Problem, bool) {
	s := l.importedSymbol(imported)
	p := Problem{Kind: Undefined, Symbol: s.name, Version: imported.Version, User: Place{Input: in}}
	if s.owner != nil {
		rejects := l.does.has(rejectsHiddenForLibrary) && l.line.IsProgram() || l.does.has(rejectsHiddenForLibraryWhenChecking) && checked ||
			l.does.has(rejectsHiddenAfterLibrary) && checked && s.owner.input.position > in.position
		// What the optimiser removes, mold then finds undefined.
		rejects = rejects || checked && s.owner.bytecode && l.does.has(checksOnlyWhenAllNeededKnown)
		if !rejects || l.hiddenBy(s) == Exported || l.does.has(rejectsHiddenForLibrary) && !s.owner.isLive(s.definition.Section) && !l.describedBy(s.owner, s) {
			return p, false
		}
		p.Kind, p.Other = HiddenFromLibrary, s.owner.place()
		if s.owner.bytecode {
			p.Doubt = "link-time optimisation may remove the hidden definition"
		}
		position, _ := l.findInScope(s)
		return p, position < 0
	}
	if s.synthetic && s.hidden() && l.does.has(rejectsHiddenForLibrary) && l.line.IsProgram() {
		return p, !l.libraryMentions(s)
	}
	if !checked || s.synthetic || l.provider(s) != nil || l.linkerDefines(s) || l.does.has(letsLibrariesServeEachOther) && l.definingLibrary(s) != nil {
		return p, false
	}
	if s.binding == weakly && !l.does.has(judgesEachReference) || l.does.has(checksFirstReferrerOnly) && (s.library != in || s.wanted) {
		return p, false
	}
	// GNU ld leaves a symbol that an object names too to that object's relocations.
	return p, !l.does.has(followsNeeded) || s.referrer == nil || l.line.gcSections || s.reported
}
