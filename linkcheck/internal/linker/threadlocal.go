package linker

import (
	"cmp"
	"fmt"
	"path/filepath"

	"linkgraph/linkcheck/internal/objfile"
)

// checkThreadLocals finds the files that disagree with a definition on whether it is thread-local.
func (l *Link) checkThreadLocals() {
	if l.Partial || !l.does.has(rejectsTLSMismatch) && !l.does.has(rejectsSomeTLSMismatches) {
		return
	}
	// Two files can disagree only on a name that some file takes for thread-local, and those are few.
	var suspects hashFilter
	for _, in := range l.libraries {
		for _, hash := range in.Module().ThreadLocalHashes() {
			suspects.add(hash)
		}
	}
	for _, o := range l.objects {
		for i, s := range o.symbols {
			if o.Symbols[i].Type.IsThreadLocal() {
				suspects.add(s.hash)
			}
		}
	}
	for _, o := range l.objects {
		for i, s := range o.symbols {
			if given := &o.Symbols[i]; !o.bytecode && s.owner != o && suspects.mayHold(s.hash) && !o.isDiscarded(given.Section) {
				l.compareStorage(o.place(), given, s)
			}
		}
	}
	for _, in := range l.libraries {
		imports := in.Module().Imports()
		for i := range imports {
			suspect := len(l.wrapped) > 0 || suspects.mayHold(imports[i].Hash)
			if !imports[i].Untyped && (suspect && l.does.has(rejectsTLSMismatch) || imports[i].Type.IsThreadLocal()) {
				l.compareStorage(Place{Input: in}, &imports[i], l.importedSymbol(&imports[i]))
			}
		}
	}
}

// hashFilter is a set of hashes that may seem to hold more than it does.
type hashFilter [1024]bool

func (f *hashFilter) add(hash uint32)          { f[objfile.Spread(hash)%len(f)] = true }
func (f *hashFilter) mayHold(hash uint32) bool { return f[objfile.Spread(hash)%len(f)] }

type storage uint8

const (
	notLookedUp storage = iota
	unknownStorage
	ordinary
	threadLocal
)

func (s storage) String() string {
	if s == threadLocal {
		return "thread-local"
	}
	return "not thread-local"
}

func storageOf(given *objfile.Symbol) storage {
	switch {
	case given.Untyped:
		return unknownStorage
	case given.Type.IsThreadLocal():
		return threadLocal
	}
	return ordinary
}

// definedStorage is remembered, because many files name the same symbol of a library.
func (l *Link) definedStorage(s *symbol) storage {
	if s.storage != notLookedUp {
		return s.storage
	}
	switch s.storage = unknownStorage; {
	case s.synthetic || s.owner != nil && s.owner.bytecode:
	case s.owner != nil:
		s.storage = storageOf(s.definition)
	case l.provider(s) != nil:
		definition := l.definitionIn(l.provider(s), s)
		s.storage = storageOf(&definition)
	}
	return s.storage
}

func (l *Link) compareStorage(user Place, given *objfile.Symbol, s *symbol) {
	defined, assumed := l.definedStorage(s), storageOf(given)
	if defined == unknownStorage || defined == assumed {
		return
	}
	definer := cmp.Or(s.owner.place(), Place{Input: l.provider(s)})
	p := Problem{
		Kind: BadInput, Symbol: s.name, User: user, Other: definer, Name: user.path(),
		Detail: fmt.Sprintf("declares %s as %s, but %s defines it as %s", s.name, assumed, filepath.Base(definer.path()), defined),
	}
	switch {
	case l.does.has(rejectsTLSMismatch):
	case l.does.has(rejectsReplacedTLSReference) && assumed == threadLocal && given.Kind == objfile.Undefined &&
		s.referrer != nil && s.referrer.Object == user.Object && s.referrer.pulledFor == nil && user.Input.position < definer.Input.position:
	default:
		p.Doubt = l.setting.Linker.Kind.Title() + " rejects this only for some kinds of access, and otherwise links code that uses the wrong address"
	}
	l.report(p)
}

func (p Place) path() string {
	if p.Object != nil {
		return p.Object.Path
	}
	return p.Input.Path
}

// typeImport gives a predicted import the type by which later links judge it.
func (l *Link) typeImport(imported *objfile.Symbol, s *symbol) {
	defined := l.definedStorage(s)
	imported.Type = s.referenceType
	imported.Untyped = s.referrer == nil || s.referrer.bytecode || defined != unknownStorage && defined != storageOf(imported)
}
