package linker

import (
	"iter"

	"linkgraph/linkcheck/internal/objfile"
)

// Resolution is where a link found a symbol.
type Resolution struct {
	// Place is zero if nothing defines the symbol.
	Place    Place
	HiddenBy HiddenBy
	// Referrer is the first object or library that asked for it, if any did.
	Referrer Place
}

func (l *Link) resolution(s *symbol) Resolution {
	r := Resolution{Referrer: s.referrer.place()}
	if s.alias != nil {
		s = s.alias
	}
	if s.referrer == nil {
		r.Referrer.Input = s.library
	}
	switch {
	case s.owner != nil:
		r.Place, r.HiddenBy = s.owner.place(), l.hiddenBy(s)
	case l.standsIn(s) && s.standIn.Kind == objfile.Defined:
		r.Place, r.HiddenBy = s.standInOwner.place(), l.hiddenBy(s)
	default:
		r.Place.Input = l.provider(s)
	}
	return r
}

// Resolve looks a name up after the link.
func (l *Link) Resolve(name, version string) Resolution {
	return l.resolution(l.importedSymbol(&objfile.Symbol{Name: name, Version: version, Hash: objfile.Hash(name)}))
}

// Reference is one undefined symbol of an object or library in the link.
type Reference struct {
	Symbol *objfile.Symbol
	User   Place
	// Provider is zero if nothing defines the symbol.
	Provider Place
}

// References yields the references of every object and then of every library, except those that the
// linker itself satisfies.
func (l *Link) References() iter.Seq[Reference] {
	return func(yield func(Reference) bool) {
		emit := func(given *objfile.Symbol, s *symbol, user Place) bool {
			provider := l.resolution(s).Place
			return provider.Input == nil && (s.synthetic || l.linkerDefines(s)) || yield(Reference{Symbol: given, User: user, Provider: provider})
		}
		for _, o := range l.objects {
			if o.IsImport() {
				continue
			}
			for i, s := range o.symbols {
				if o.Symbols[i].Kind == objfile.Undefined && !emit(&o.Symbols[i], s, o.place()) {
					return
				}
			}
		}
		for _, in := range l.libraries {
			imports := in.Module().Imports()
			for i := range imports {
				if !emit(&imports[i], l.importedSymbol(&imports[i]), Place{Input: in}) {
					return
				}
			}
		}
	}
}

// Pull says why an archive member was taken.
type Pull struct {
	Member Place
	Symbol string // empty under --whole-archive
	For    Place
}

// Pulls lists the archive members in the link, in the order taken.
func (l *Link) Pulls() []Pull {
	var pulls []Pull
	for _, o := range l.objects {
		if _, fromArchive := o.input.File.(*objfile.Archive); !fromArchive {
			continue
		}
		pull := Pull{Member: o.place()}
		if o.pulledFor != nil {
			pull.Symbol, pull.For = o.pulledFor.name, l.resolution(o.pulledFor).Referrer
		}
		pulls = append(pulls, pull)
	}
	return pulls
}
