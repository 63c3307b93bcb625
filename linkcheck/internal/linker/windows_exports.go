package linker

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/objfile"
)

// A DLL exports what dllexport and its .def file ask for. Only if they ask for nothing does MinGW's linker export
// every global symbol, less those of the runtime.

// request is an export, and the object or .def file that asks for it.
type request struct {
	objfile.Export
	by Place
}

// forwards is true of "name = other.name", which another DLL defines.
func (r request) forwards() bool { return r.Symbol != r.Name && strings.Contains(r.Symbol, ".") }

func (l *Link) requests() []request {
	all := slices.Clone(l.windows.listed)
	for _, o := range l.objects {
		for _, export := range o.Exports {
			all = append(all, request{export, o.place()})
		}
	}
	return all
}

const mostExports = 65535

func (l *Link) predictImage() {
	out := &objfile.Module{
		Path: l.line.Output, Arch: l.arch, SONAME: cmp.Or(l.windows.name, filepath.Base(l.line.Output)),
		Program: l.line.IsProgram(), Partial: l.Partial,
	}
	for _, o := range l.objects {
		if o.DLL != "" && !slices.Contains(out.Needed, o.DLL) {
			out.Needed = append(out.Needed, o.DLL)
		}
	}
	var exports []objfile.Symbol
	seen := map[string]bool{}
	offer := func(name string, isData, private bool) {
		if !seen[name] && !private {
			exports = append(exports, objfile.Exported(name, isData))
		}
		seen[name] = true
	}
	requests := l.requests()
	if listed := len(l.windows.listed); l.does.has(prefersDllexport) {
		requests = slices.Concat(requests[listed:], requests[:listed])
	}
	for _, r := range requests {
		offer(l.importName(l.checkExport(r)), r.Data, r.Private)
	}
	if l.windows.unmarked = l.whyNotAll(requests); l.windows.unmarked == Exported {
		for _, o := range l.objects {
			l.windows.unexported = append(l.windows.unexported, o.Unexported...)
		}
		slices.Sort(l.windows.unexported)
		for s := range l.symbols.all() {
			if l.exportsAutomatically(s) == Exported {
				s.exported = true
				offer(l.importName(s.name), !l.isFunction(s), false)
			}
		}
	}
	if len(seen) > mostExports && !l.Partial {
		l.report(Problem{Kind: BadInput, Name: l.line.Output, Detail: fmt.Sprintf("would export %d symbols, and a DLL can have %d", len(seen), mostExports)})
	}
	out.SetExports(exports)
	l.Output = out
}

// importName is the name in the import library, from which --kill-at takes the decoration too.
func (l *Link) importName(name string) string {
	if l.line.windows.killAt {
		return cxxname.Undecorated(name)
	}
	return name
}

// checkExport returns the name that users of the DLL import.
func (l *Link) checkExport(r request) string {
	s := l.symbols.named(r.Symbol)
	s.exported = true
	met := s.defined() || s.alias != nil && (l.does.has(queuesMembers) || !strings.HasPrefix(s.alias.name, objfile.ImportPrefix)) ||
		l.does.has(keepsStandIns) && s.standIn != nil
	if met && !s.defined() && s.standIn != nil {
		l.unmodelled("the export of a weak symbol")
	}
	if met || l.Partial || r.forwards() {
		return r.Name
	}
	twin := l.decoratedTwin(s)
	if twin == nil {
		l.report(Problem{Kind: Undefined, Symbol: s.name, User: r.by})
		return r.Name
	}
	twin.exported = true
	return strings.Replace(twin.name, r.Symbol, r.Name, 1)
}

// decoratedTwin is lld's search for the f@8 that a .def file means by f.
func (l *Link) decoratedTwin(s *symbol) *symbol {
	if l.does.has(queuesMembers) && l.arch.Underscores() {
		for other := range l.symbols.all() {
			if other != s && (other.defined() || other.lazy != nil) && cxxname.Undecorated(other.name) == s.name {
				return other
			}
		}
	}
	return nil
}

// whyNotAll returns Exported if the link exports automatically.
func (l *Link) whyNotAll(requests []request) HiddenBy {
	switch options := l.line.windows; {
	case options.excludeAll && (!options.exportAll || !l.does.has(queuesMembers)):
		return ByExcludeAll
	case options.exportAll:
		if len(l.windows.listed) > 0 && l.arch.Underscores() && l.does.has(queuesMembers) {
			l.unmodelled("--export-all-symbols beside a .def file, on which lld may crash")
		}
		return Exported
	case len(l.windows.listed) > 0:
		return ByDefFile
	case len(requests) > 0 || l.line.IsProgram():
		return ByDllexport
	}
	return Exported
}

var (
	runtimeLibraries = strings.Fields(`libgcc libgcc_s libstdc++ libmingw32 libmingwex libg2c libsupc++ libobjc libgcj libmsvcrt libucrtbase`)
	ownRuntimes      = map[Kind][]string{
		BFD: strings.Fields("libmsvcrt-os libucrt libcygwin"),
		LLD: strings.Fields("libc++ libc++abi libunwind libclang_rt"),
	}
	startFiles    = strings.Fields("crt0.o crt1.o crt2.o dllcrt1.o dllcrt2.o gcrt0.o gcrt1.o gcrt2.o crtbegin.o crtend.o")
	neverExported = strings.Fields(`DllMain DllMainCRTStartup DllEntryPoint _pei386_runtime_relocator do_pseudo_reloc impure_ptr _impure_ptr
		_fmode environ __dso_handle _NULL_IMPORT_DESCRIPTOR __NULL_IMPORT_DESCRIPTOR`)
	internalPrefixes = strings.Fields(". __imp_ __nm_ _nm_ _head_ __rtti_ __builtin_ _IMPORT_DESCRIPTOR_ __IMPORT_DESCRIPTOR_ asm(")
)

func (l *Link) isRuntime(o *object) bool {
	if _, isMember := o.input.File.(*objfile.Archive); !isMember {
		return slices.Contains(startFiles, filepath.Base(o.Path))
	}
	name, _, _ := strings.Cut(filepath.Base(o.input.named), ".")
	return (slices.Contains(runtimeLibraries, name) || slices.Contains(ownRuntimes[l.setting.Linker.Kind], name)) &&
		(!o.input.mode.wholeArchive || !l.does.has(queuesMembers))
}

// exportsAutomatically says what keeps a symbol from automatic export.
func (l *Link) exportsAutomatically(s *symbol) HiddenBy {
	owner := s.owner
	pointer := l.find(objfile.ImportPrefix + s.name)
	switch {
	case owner == nil:
		return ByWeakness
	case pointer != nil && (pointer.defined() || l.does.has(queuesMembers)),
		strings.HasPrefix(s.name, objfile.ImportPrefix):
		return ByImport
	case l.isRuntime(owner), slices.Contains(neverExported, cxxname.Undecorated(s.name)),
		slices.ContainsFunc(internalPrefixes, func(prefix string) bool { return strings.HasPrefix(s.name, prefix) }),
		strings.HasSuffix(s.name, "_iname"), strings.HasSuffix(s.name, "_NULL_THUNK_DATA"):
		return ByRuntime
	case slices.Contains(l.line.windows.excludeSymbols, s.name):
		return ByExcludeSymbols
	case l.does.has(readsExcludeDirective) && l.isUnexported(s.name):
		return ByVisibility
	case owner.excluded:
		return ByExcludeLibs
	}
	if rule := l.versions.Match(s.name); rule != nil && rule.Local && !l.does.has(queuesMembers) {
		return ByVersionScript
	}
	return Exported
}

func (l *Link) isUnexported(name string) bool {
	_, found := slices.BinarySearch(l.windows.unexported, name)
	return found
}

// isFunction goes by the symbol's type for GNU ld, and by its section for lld.
func (l *Link) isFunction(s *symbol) bool {
	definition, owner := s.definition, s.owner
	if l.does.has(queuesMembers) && definition.Section != 0 {
		return owner.Sections[definition.Section].IsCode()
	}
	return definition.Type.IsCode()
}

func (l *Link) hiddenOnWindows(s *symbol) HiddenBy {
	if s.exported {
		return Exported
	}
	return cmp.Or(l.windows.unmarked, l.exportsAutomatically(s))
}

// ExportedBy returns the first object with a dllexport, and the .def file. Either may be zero.
func (l *Link) ExportedBy() (object Place, defFile string) {
	for _, r := range l.requests() {
		if r.by.Object != nil {
			return r.by, defFile
		}
		defFile = r.by.Input.Path
	}
	return Place{}, defFile
}
