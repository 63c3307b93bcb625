package linker

import (
	"cmp"

	"linkgraph/linkcheck/internal/objfile"
)

// When weak and strong references to one symbol meet, each linker merges them by rules of its own, and
// in gold and lld the order counts. The outcome decides whether a member is pulled, whether a missing
// definition is an error, and whether the output's import is weak.

type binding uint8

const (
	unreferenced binding = iota
	weakly
	strongly
)

func bindingOf(reference *objfile.Symbol) binding {
	if reference.Weak {
		return weakly
	}
	return strongly
}

func (l *Link) mergeObjectReference(s *symbol, given *objfile.Symbol) {
	first := s.referrer == nil
	switch {
	case s.binding == unreferenced, first && l.does.has(firstObjectSetsBinding):
		s.binding = bindingOf(given)
	case !given.Weak && !l.does.has(judgesEachReference):
		s.binding = strongly
	}
	if l.does.has(bindsToLibraryAtOnce) && s.definition == nil {
		if library := l.definingLibrary(s); library != nil {
			s.libraryBinding = max(s.libraryBinding, bindingOf(given))
			library.used = library.used || s.libraryBinding == strongly
		} else if given.Weak && s.binding == strongly && !s.wanted && s.library != nil {
			s.library.used = true // its undefined entry stands for the symbol, and gold takes that for a use
		}
	}
}

func (l *Link) mergeLibraryReference(s *symbol, imported *objfile.Symbol) {
	if s.binding == unreferenced || !imported.Weak && l.does.has(libraryReferenceStrengthens) {
		s.binding = bindingOf(imported)
	}
}

// bindReferences gives a new library the references that wait for it. It is needed from then on, even
// if an object defines the symbol later. Unless the definition is weak, gold forgets here that a reference was strong.
func (l *Link) bindReferences(in *Input) {
	position := int32(len(l.libraries))
	for s, definition := range l.offeredBy(in, func(s *symbol) bool { return s.definition == nil && s.referrer != nil }) {
		switch earlier := l.definingLibrary(s); {
		case earlier == in:
			if in.used = in.used || s.binding == strongly; s.binding == weakly || definition.Weak {
				s.libraryBinding = s.binding
			}
		case earlier != nil && !definition.Weak && s.libraryBinding == weakly && earlier.mode.asNeeded && !earlier.used:
			s.provider = position
		}
	}
}

// isWeakImport takes the library that defines the symbol, or nil.
func (l *Link) isWeakImport(s *symbol, provider *Input) bool {
	switch {
	case provider != nil && l.does.has(bindsToLibraryAtOnce):
		return s.libraryBinding == weakly
	case provider != nil && l.does.has(resolvedImportsAreStrong):
		return false
	case provider != nil && provider.Dropped:
		return true
	case provider == nil && l.pullsOnReference() && s.staysLazy():
		return true
	case l.does.has(libraryReferenceStrengthens):
		return !s.wanted && !s.forced
	case provider != nil && l.does.has(judgesEachReference):
		return !s.wanted
	}
	return s.binding == weakly
}

// beatsCommon reports whether a library's definition replaces a common symbol.
func (l *Link) beatsCommon(s *symbol, definition *objfile.Symbol) bool {
	if s.synthetic || !s.isCommon() {
		return false
	}
	return l.does.has(ranksProviders) && (!s.hidden() || l.does.has(bindsHiddenToLibrary)) ||
		l.does.has(libraryDataBeatsCommon) && !s.hidden() && !definition.Weak && !definition.Zeroed && !definition.Type.IsCode()
}

func (l *Link) yieldsToLibrary(s *symbol) bool {
	if !s.isCommon() {
		return false
	}
	position, _ := l.scope.Find(s.name, s.hash, func(member int, definition *objfile.Symbol) bool {
		return satisfies(definition, s.version) && (!l.libraries[member].Dropped || l.does.has(checksDroppedLibraries)) && l.beatsCommon(s, definition)
	})
	return position >= 0
}

// yieldCommons turns the common symbols that a library overrides into references.
func (l *Link) yieldCommons() {
	for s := range l.symbols.all() {
		if l.yieldsToLibrary(s) {
			s.referrer, s.owner, s.definition = cmp.Or(s.referrer, s.owner), nil, nil
			s.wanted, s.certain, s.binding = s.wanted || !l.does.has(judgesEachReference), true, strongly
		}
	}
}
