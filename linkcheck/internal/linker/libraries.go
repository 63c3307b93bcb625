package linker

import (
	"iter"
	"path/filepath"
	"strings"

	"linkgraph/linkcheck/internal/objfile"
)

// NeededName is what DT_NEEDED records for a shared library: its SONAME, or else the name it was given by.
func (in *Input) NeededName() string {
	switch {
	case in.Module().SONAME != "":
		return in.Module().SONAME
	case strings.HasPrefix(in.Spelled, "-l"):
		return filepath.Base(in.named)
	}
	return in.Spelled
}

func (l *Link) addLibrary(in *Input) {
	name := in.NeededName()
	if first := l.bySONAME[name]; first != nil && !first.Dropped {
		first.used, in.Dropped = first.used || !in.mode.asNeeded, false
		return
	}
	l.bySONAME[name] = in
	if in.Dropped = l.does.has(dropsUnneededAtOnce) && in.mode.asNeeded && !l.isNeededNow(in); in.Dropped {
		if l.needs[name] { // it will be loaded indirectly, so its own needs count
			l.noteNeeds(in)
		}
		return
	}
	if l.pullsOnReference() { // its references come first in its table, and may pull rivals of its definitions
		l.addLibraryReferences(in)
	}
	l.enterScope(in)
	if l.does.has(bindsToLibraryAtOnce) {
		l.bindReferences(in)
	}
	if !l.does.has(remembersArchives) {
		l.addLibraryReferences(in)
	}
}

func (l *Link) enterScope(in *Input) {
	l.scope.Add(in.Module())
	l.libraries = append(l.libraries, in)
	l.noteNeeds(in)
	l.noteRivals(in)
}

func (l *Link) noteNeeds(in *Input) {
	for _, needed := range in.Module().Needed {
		l.needs[needed] = true
	}
}

// isNeededNow is GNU ld's test: the library defines a symbol that an object lacks, or that an
// earlier library lacks without naming this one in DT_NEEDED.
func (l *Link) isNeededNow(in *Input) bool {
	if l.Partial {
		return true
	}
	listed := l.needs[in.NeededName()]
	lacked := func(s *symbol) bool {
		return !s.defined() && s.visibility == objfile.Default && (s.wanted || s.library != nil && !listed)
	}
	for s, definition := range l.offeredBy(in, func(s *symbol) bool { return lacked(s) || s.isCommon() }) {
		if (lacked(s) || l.beatsCommon(s, definition)) && l.provider(s) == nil {
			return true
		}
	}
	return false
}

// offeredBy yields the symbols known so far that matter and that a library can satisfy, each with its definition.
func (l *Link) offeredBy(in *Input, matters func(*symbol) bool) iter.Seq2[*symbol, *objfile.Symbol] {
	return func(yield func(*symbol, *objfile.Symbol) bool) {
		for hash := range in.Module().ExportHashes() {
			for s := range l.symbols.withHash(hash) {
				if !matters(s) {
					continue
				}
				l.scratch = in.Module().Definitions(l.scratch[:0], s.name, s.hash)
				for i := range l.scratch {
					if satisfies(&l.scratch[i], s.version) && !yield(s, &l.scratch[i]) {
						return
					}
				}
			}
		}
	}
}

func satisfies(definition *objfile.Symbol, version string) bool {
	if version == "" {
		return !definition.NonDefault
	}
	return definition.Version == version
}

func (l *Link) importedSymbol(imported *objfile.Symbol) *symbol {
	if target, ok := l.wrapped[imported.Name]; ok && l.does.has(wrapsLibraryReferences) {
		return l.symbols.named(target)
	}
	if l.does.has(ignoresReferenceVersions) {
		return l.symbols.intern(imported.Name, "", imported.Hash)
	}
	return l.symbols.intern(imported.Name, imported.Version, imported.Hash)
}

func (l *Link) addLibraryReferences(in *Input) {
	imports := in.Module().Imports()
	for i := range imports {
		s := l.importedSymbol(&imports[i])
		l.mergeLibraryReference(s, &imports[i])
		if !s.hidden() || !l.does.has(marksRootsAtOnce) {
			s.seenByLibrary = true
			l.noteRoot(s)
		}
		if imports[i].Weak {
			continue
		}
		if s.library == nil {
			s.library = in
		}
		if l.pullsOnReference() && s.lazy != nil && !s.defined() && l.provider(s) == nil {
			l.take(s.lazy, s.member, s)
		}
	}
}

// findInScope looks a symbol up in the libraries met so far, whatever its visibility.
func (l *Link) findInScope(s *symbol) (int, objfile.Symbol) {
	find := func(strongOnly bool) (int, objfile.Symbol) {
		return l.scope.Find(s.name, s.hash, func(member int, definition *objfile.Symbol) bool {
			return satisfies(definition, s.version) && (!strongOnly || !definition.Weak) &&
				(!l.libraries[member].Dropped || l.does.has(checksDroppedLibraries))
		})
	}
	position, definition := find(false)
	if definition.Weak && l.does.has(ranksProviders) {
		if later, strong := find(true); later >= 0 {
			return later, strong
		}
	}
	return position, definition
}

func (l *Link) definitionIn(provider *Input, s *symbol) objfile.Symbol {
	l.scratch = provider.Module().Definitions(l.scratch[:0], s.name, s.hash)
	for i := range l.scratch {
		if satisfies(&l.scratch[i], s.version) {
			return l.scratch[i]
		}
	}
	return objfile.Symbol{}
}

// provider returns the shared library that an undefined symbol binds to, or nil.
func (l *Link) provider(s *symbol) *Input {
	if s.visibility != objfile.Default {
		return nil
	}
	return l.definingLibrary(s)
}

// definingLibrary is provider for a symbol of any visibility.
func (l *Link) definingLibrary(s *symbol) *Input {
	if s.provider == 0 || l.libraries[s.provider-1].Dropped && !l.does.has(checksDroppedLibraries) {
		position, _ := l.findInScope(s)
		if s.provider = int32(position + 1); position < 0 {
			return nil
		}
	}
	return l.libraries[s.provider-1]
}

// dropUnneededLibraries applies --as-needed for the linkers that decide at the end.
func (l *Link) dropUnneededLibraries() {
	switch {
	case l.Partial, l.does.has(dropsUnneededAtOnce), l.does.has(ranksProviders):
		return
	case !l.does.has(bindsToLibraryAtOnce):
		for s := range l.symbols.all() {
			if s.wanted && !s.defined() && (s.live || !l.line.gcSections) {
				if library := l.provider(s); library != nil {
					library.used = true
				}
			}
		}
	}
	for _, in := range l.libraries {
		in.Dropped = in.mode.asNeeded && !in.used
	}
}
