package linker

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/objfile"
)

// NeededName is what DT_NEEDED records for a shared library: its SONAME, or else the name it was given by.
func (in *Input) NeededName() string {
	switch {
	case in.Shared().SONAME != "":
		return in.Shared().SONAME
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
	l.enterScope(in)
	if !l.does.has(ranksProviders) {
		l.addLibraryReferences(in)
	}
}

func (l *Link) enterScope(in *Input) {
	l.scope.Add(in.Shared())
	l.libraries = append(l.libraries, in)
	l.noteNeeds(in)
}

func (l *Link) noteNeeds(in *Input) {
	for _, needed := range in.Shared().Needed {
		l.needs[needed] = true
	}
}

// isNeededNow is GNU ld's test: the library defines a symbol that an object lacks, or that an
// earlier library lacks without naming this one in DT_NEEDED.
func (l *Link) isNeededNow(in *Input) bool {
	if l.Partial {
		return true
	}
	shared, listed := in.Shared(), l.needs[in.NeededName()]
	for hash := range shared.ExportHashes() {
		for s := range l.symbols.withHash(hash) {
			if s.defined() || s.visibility != objfile.Default || !s.wanted && (s.library == nil || listed) || l.provider(s) != nil {
				continue
			}
			l.scratch = shared.Definitions(l.scratch[:0], s.name, s.hash)
			if slices.ContainsFunc(l.scratch, func(d objfile.Symbol) bool { return satisfies(&d, s.version) }) {
				return true
			}
		}
	}
	return false
}

func satisfies(definition *objfile.Symbol, version string) bool {
	if version == "" {
		return !definition.NonDefault
	}
	return definition.Version == version
}

func (l *Link) importedSymbol(imported *objfile.Symbol) *symbol {
	if l.does.has(ignoresReferenceVersions) {
		return l.symbols.intern(imported.Name, "", imported.Hash)
	}
	return l.symbols.intern(imported.Name, imported.Version, imported.Hash)
}

func (l *Link) addLibraryReferences(in *Input) {
	imports := in.Shared().Imports
	for i := range imports {
		s := l.importedSymbol(&imports[i])
		if s.seenByLibrary = true; imports[i].Weak {
			continue
		}
		if s.library == nil {
			s.library = in
		}
		if l.pullsOnReference() {
			l.pullIfWanted(s)
		}
	}
}

// findInScope looks a symbol up in the libraries met so far, whatever its visibility.
func (l *Link) findInScope(s *symbol) (int, objfile.Symbol) {
	return l.scope.Find(s.name, s.hash, func(member int, definition *objfile.Symbol) bool {
		return satisfies(definition, s.version) && (!l.libraries[member].Dropped || l.does.has(checksDroppedLibraries))
	})
}

// provider returns the shared library that an undefined symbol binds to, or nil.
func (l *Link) provider(s *symbol) *Input {
	if s.visibility != objfile.Default {
		return nil
	}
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
	if l.does.has(dropsUnneededAtOnce) || l.Partial {
		return
	}
	for s := range l.symbols.all() {
		if s.wanted && !s.defined() && !l.does.has(ranksProviders) && (s.live || !l.line.gcSections || !l.does.has(neededByLiveCodeOnly)) {
			if library := l.provider(s); library != nil {
				library.used = true
			}
		}
	}
	for _, in := range l.libraries {
		in.Dropped = in.mode.asNeeded && !in.used
	}
}
