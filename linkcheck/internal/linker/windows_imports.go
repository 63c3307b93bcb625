package linker

import (
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/objfile"
)

// Code that is compiled with dllimport refers to __imp_name, and other code to name. An import library has both for
// a function, and only the first for a variable. The linkers bridge that gap, and some others, by themselves.

// addWeakExternal neither defines the symbol nor takes a member for it.
func (l *Link) addWeakExternal(o *object, given *objfile.Symbol) *symbol {
	s := l.symbols.intern(given.Name, "", given.Hash)
	if s.standIn == nil || s.standIn.Kind == objfile.Undefined {
		s.standIn, s.standInOwner = given, o
	}
	if s.referrer == nil {
		s.referrer = o
	}
	return s
}

// standsIn reports whether a weak external's stand-in serves. GNU ld forgets it once anything has a plain reference.
func (l *Link) standsIn(s *symbol) bool {
	return s.standIn != nil && (s.binding != strongly || l.does.has(keepsStandIns))
}

func (l *Link) isUnmet(s *symbol) bool {
	return s.binding == strongly && !s.defined() && s.alias == nil && !l.standsIn(s)
}

func (l *Link) find(name string) *symbol { return l.symbols.find(name, "", objfile.Hash(name)) }

// importedBy returns the symbol for which GNU ld takes a member that has only its pointer, or nil.
func (l *Link) importedBy(entry *objfile.IndexEntry) *symbol {
	if name, ok := strings.CutPrefix(entry.Name, objfile.ImportPrefix); ok && l.line.windows.autoImport.or(true) {
		return l.find(name)
	}
	return nil
}

// importFromDLLs is GNU ld's way with a DLL on the line: it serves last, wherever it stands.
func (l *Link) importFromDLLs() {
	for _, in := range l.windows.dlls {
		archive, _ := in.File.(*objfile.Archive)
		in.taken = make([]bool, archive.Len())
		for s := range l.symbols.all() {
			if !l.isUnmet(s) {
				continue
			}
			name := strings.TrimPrefix(s.name, objfile.ImportPrefix)
			members := archive.Definers(objfile.ImportPrefix + name)
			if len(members) == 0 && l.arch.Underscores() {
				members = archive.Definers(objfile.ImportPrefix + cxxname.Undecorated(name))
			}
			if len(members) > 0 {
				l.take(in, members[0], s)
			}
		}
	}
}

// importAutomatically has a plain reference go through the pointer, which the start-up code then patches in.
func (l *Link) importAutomatically() {
	enabled := l.line.windows.autoImport.or(true)
	if l.does.has(queuesMembers) {
		for s := range l.symbols.all() {
			if !l.isUnmet(s) || l.pullUndecorated(s) {
				continue
			}
			if pointer := l.find(objfile.ImportPrefix + s.name); pointer != nil && enabled && pointer.lazy != nil && !pointer.defined() {
				l.take(pointer.lazy, pointer.member, s)
			}
		}
		l.drainQueue()
	}
	for s := range l.symbols.all() {
		if !l.isUnmet(s) {
			continue
		}
		if name, imported := strings.CutPrefix(s.name, objfile.ImportPrefix); imported {
			l.importLocally(s, l.find(name))
		} else if pointer := l.find(objfile.ImportPrefix + s.name); pointer != nil && pointer.defined() && enabled {
			s.alias = pointer
		}
	}
}

func (l *Link) importLocally(pointer, local *symbol) {
	switch {
	case local == nil || !l.does.has(importsLocalDefinitions) || l.line.fatalWarnings:
	case local.defined() || l.standsIn(local) && l.does.has(importsStandIns):
		pointer.alias = local
	case l.standsIn(local):
		l.unmodelled("dllimport of a weak symbol with this lld")
	}
}

// fixesUpStdcalls is false where the warning that comes with it fails the link.
func (l *Link) fixesUpStdcalls() bool {
	return l.line.windows.stdcallFixup.or(!l.line.fatalWarnings || !l.arch.Underscores())
}

// pullUndecorated is lld's half of the stdcall fix-up: f@8 may be met by f, even from an archive.
func (l *Link) pullUndecorated(s *symbol) bool {
	name := cxxname.Undecorated(s.name)
	if name == s.name || !l.arch.Underscores() || !l.fixesUpStdcalls() || strings.HasPrefix(name, objfile.ImportPrefix) {
		return false
	}
	if plain := l.find(name); plain != nil && (plain.defined() || plain.lazy != nil && plain.standIn == nil) {
		s.alias = plain
		l.want(plain)
	}
	return s.alias != nil
}

// fixUpStdcalls is GNU ld's: f@8 and f meet each other, among the objects that are in the link already.
func (l *Link) fixUpStdcalls() {
	if l.does.has(queuesMembers) || !l.fixesUpStdcalls() {
		return
	}
	var decorated map[string]*symbol
	for s := range l.symbols.all() {
		if !l.isUnmet(s) {
			continue
		}
		if name := cxxname.Undecorated(s.name); name != s.name {
			if plain := l.find(name); plain != nil && plain.defined() && !plain.isCommon() {
				s.alias = plain
			}
			continue
		}
		if decorated == nil {
			decorated = map[string]*symbol{}
			for other := range l.symbols.all() {
				if other.defined() && strings.Contains(other.name, "@") {
					decorated[cxxname.Undecorated(other.name)] = other
				}
			}
		}
		s.alias = decorated[s.name]
	}
}

// windowsSymbols are defined by the linkers, with any number of underscores in front.
var windowsSymbols = map[Kind][]string{
	BFD: strings.Fields(`ImageBase image_base__ CTOR_LIST__ DTOR_LIST__ RUNTIME_PSEUDO_RELOC_LIST__ RUNTIME_PSEUDO_RELOC_LIST_END__
		data_start__ data_end__ bss_start__ bss_end__ end__ IAT_start__ IAT_end__ tls_start__ tls_end__ rt_psrelocs_start rt_psrelocs_end
		rt_psrelocs_size crt_xc_start__ crt_xc_end__ crt_xi_start__ crt_xi_end__ crt_xl_start__ crt_xp_start__ crt_xp_end__ crt_xt_start__
		crt_xt_end__ dll__ section_alignment__ file_alignment__ major_os_version__ minor_os_version__ major_image_version__
		minor_image_version__ major_subsystem_version__ minor_subsystem_version__ subsystem__ size_of_stack_reserve__
		size_of_stack_commit__ size_of_heap_reserve__ size_of_heap_commit__ loader_flags__ dll_characteristics__ end etext`),
	LLD: strings.Fields(`ImageBase image_base__ CTOR_LIST__ DTOR_LIST__ RUNTIME_PSEUDO_RELOC_LIST__ RUNTIME_PSEUDO_RELOC_LIST_END__
		data_start__ data_end__ bss_start__ bss_end__ buildid enclave_config safe_se_handler_table safe_se_handler_count guard_fids_count
		guard_fids_table guard_flags guard_iat_count guard_iat_table guard_longjmp_count guard_longjmp_table guard_eh_cont_count
		guard_eh_cont_table`),
}

func (l *Link) windowsDefines(s *symbol) bool {
	name := strings.TrimSuffix(strings.TrimPrefix(s.name, `asm("`), `")`)
	bare := strings.TrimLeft(name, "_")
	return (bare != name || len(name) <= len("etext")) && slices.Contains(windowsSymbols[l.setting.Linker.Kind], bare)
}

func (l *Link) checkWindowsReferences() {
	if l.Partial {
		return
	}
	for _, o := range l.objects {
		var used []bool
		for i, s := range o.symbols {
			given := &o.Symbols[i]
			if !l.isUnmet(s) || given.Kind != objfile.Undefined && !given.Weak || l.linkerDefines(s) {
				continue
			}
			if used == nil {
				used = o.usedSymbols()
			}
			if used[i] || l.does.has(rejectsUnusedReferences) {
				s.reported = true
				l.report(Problem{Kind: Undefined, Symbol: s.name, User: o.place()})
			}
		}
	}
	required := l.requiredNames()
	if l.does.has(rejectsUnusedReferences) {
		required = append(required, strings.Fields(l.entry)...)
	}
	for _, name := range required {
		if s := l.symbols.named(name); l.isUnmet(s) && !l.linkerDefines(s) {
			l.report(Problem{Kind: Undefined, Symbol: name})
		}
	}
}

// doubtReplacedImports finds a duplicate that lld may refuse even where duplicates are allowed.
func (l *Link) doubtReplacedImports() {
	if !l.line.multipleDefinitions || !l.does.has(queuesMembers) {
		return
	}
	for _, o := range l.objects {
		for i, s := range o.symbols {
			if o.Symbols[i].Kind == objfile.Defined && s.owner != nil && s.owner != o && (o.IsImport() || s.owner.IsImport()) {
				l.unmodelled("a symbol that is both imported and defined, with lld")
			}
		}
	}
}
