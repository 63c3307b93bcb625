package linker

import (
	"cmp"
	"slices"

	"linkgraph/linkcheck/internal/objfile"
)

// mold sees every input before it decides anything. It gives each symbol its best offer, follows
// references from the objects on the line to find which members and libraries are reached, and then
// resolves afresh among those, in the order of the line.

type rank uint8

// The best comes first. A shared library ranks as an archive member does.
const (
	strongObject rank = iota
	weakObject
	strongMember
	weakMember
	commonObject
	commonMember
	noOffer
)

func rankOf(definition *objfile.Symbol, optional bool) rank {
	ranks := [...]rank{strongObject, weakObject, commonObject}
	if optional {
		ranks = [...]rank{strongMember, weakMember, commonMember}
	}
	switch {
	case definition == nil:
		return noOffer
	case definition.Kind == objfile.Common:
		return ranks[2]
	case definition.Weak:
		return ranks[1]
	}
	return ranks[0]
}

// source is an object, a library or a member of an archive.
type source struct {
	input  *Input
	member int32
}

type offer struct {
	source
	rank rank
}

func (o offer) or(other offer) offer {
	if o.input == nil || other.input != nil &&
		cmp.Or(cmp.Compare(other.rank, o.rank), cmp.Compare(other.input.position, o.input.position), cmp.Compare(other.member, o.member)) < 0 {
		return other
	}
	return o
}

type ranking struct {
	*Link
	// reached holds the symbol for which each source was taken, or nil if it needed no reason.
	reached map[source]*symbol
	queue   []source
	// hidden holds the hidden references met since the last retry.
	hidden []*symbol
}

func (l *Link) resolveByRank() {
	r := &ranking{Link: l, reached: map[source]*symbol{}}
	r.collectOffers()
	for _, s := range l.roots {
		r.reach(r.bestOffer(s).source, s)
	}
	for next := 0; next < len(r.queue); next++ {
		if r.follow(r.queue[next]); next == len(r.queue)-1 {
			r.retryHidden()
		}
	}
	for _, in := range l.Inputs {
		switch file := in.File.(type) {
		case *objfile.Object:
			l.addObject(in, file, nil)
		case *objfile.Archive:
			in.taken = make([]bool, file.Len())
			for member := range int32(file.Len()) {
				if reason, ok := r.reached[source{in, member}]; ok {
					l.take(in, member, reason)
				}
			}
		}
	}
	for _, in := range l.libraries {
		_, in.used = r.reached[source{input: in}]
		if in.Dropped = !in.used && !l.Partial; !in.Dropped {
			l.addLibraryReferences(in)
		}
	}
}

func (r *ranking) collectOffers() {
	seen := map[string]bool{}
	for _, in := range r.Inputs {
		if _, isObject := in.File.(*objfile.Object); !isObject && seen[in.named] && r.does.has(readsFileOnce) {
			continue
		}
		seen[in.named] = true
		switch file := in.File.(type) {
		case *objfile.Object:
			r.include(source{input: in})
		case *objfile.Module:
			if r.addLibrary(in); !in.mode.asNeeded && r.bySONAME[in.NeededName()] == in {
				r.reach(source{input: in}, nil)
			}
		case *objfile.Archive:
			if !in.mode.wholeArchive {
				r.remember(in, file)
				continue
			}
			for member := range int32(file.Len()) {
				r.include(source{in, member})
			}
		}
	}
}

// object returns nil for a library, and for an object that this link cannot read.
func (r *ranking) object(from source) *objfile.Object {
	file, _ := from.input.File.(*objfile.Object)
	if _, ok := from.input.File.(*objfile.Archive); ok {
		file = r.member(from.input, from.member)
	}
	if file != nil {
		if _, readable := r.readsBytecode(file); readable {
			return file
		}
	}
	return nil
}

func (r *ranking) include(from source) {
	r.reach(from, nil)
	file := r.object(from)
	if file == nil {
		return
	}
	for i := range file.Symbols {
		if given := &file.Symbols[i]; given.Kind != objfile.Undefined {
			s := r.symbols.intern(given.Name, ownVersion(given), given.Hash)
			s.best = s.best.or(offer{from, rankOf(given, r.does.has(ranksObjectsAsMembers))})
		}
	}
}

// ownVersion is the version by which a definition goes: name@@V is plain name.
func ownVersion(definition *objfile.Symbol) string {
	if definition.NonDefault {
		return definition.Version
	}
	return ""
}

func (r *ranking) reach(to source, reason *symbol) {
	if _, already := r.reached[to]; !already && to.input != nil {
		r.reached[to], r.queue = reason, append(r.queue, to)
	}
}

func (r *ranking) follow(from source) {
	if shared := from.input.Module(); shared != nil {
		imports := shared.Imports()
		for i := range imports {
			s := r.importedSymbol(&imports[i])
			if s.lazy == nil && !r.ChecksLibraries {
				continue // it could reach only a member
			}
			best := r.bestOffer(s)
			if best.input == nil || imports[i].Weak && !r.does.has(weakImportPullsMember) {
				continue
			}
			if best.input.Module() == nil || r.ChecksLibraries {
				r.reach(best.source, s)
			}
		}
		return
	}
	file := r.object(from)
	if file == nil {
		return
	}
	for i := range file.Symbols {
		given := &file.Symbols[i]
		if given.Kind == objfile.Defined {
			continue
		}
		s := r.referredSymbol(given)
		if given.Visibility == objfile.Hidden && !given.Weak && r.does.has(retriesHiddenInArchives) {
			r.hidden = append(r.hidden, s)
		}
		switch best := r.bestOffer(s); {
		case best.input == nil, given.Kind == objfile.Common && best.rank >= commonObject:
		case s.version != "" && r.does.has(bindsDefaultVersionLate) && best.input.Module() != nil && !r.definitionIn(best.input, s).NonDefault:
		case !given.Weak, best.input.Module() != nil && r.does.has(weakReferenceKeepsLibrary):
			r.reach(best.source, s)
		}
	}
}

// retryHidden takes a member for each hidden reference that went to a library, and that nothing reached defines.
func (r *ranking) retryHidden() {
	for _, s := range r.hidden {
		best := r.bestOffer(s)
		if s.lazy == nil || best.input == nil || best.input.Module() == nil {
			continue
		}
		if !slices.ContainsFunc(r.queue, func(from source) bool { return r.object(from) != nil && r.object(from).Definition(s.name) != nil }) {
			r.reach(r.bestMember(s).source, s)
		}
	}
	r.hidden = nil
}

func (r *ranking) bestOffer(s *symbol) offer {
	best := s.best
	if s.ranked || s.synthetic || best.input != nil && best.rank <= weakObject {
		return best
	}
	if position, definition := r.findInScope(s); position >= 0 {
		best = best.or(offer{source{input: r.libraries[position]}, rankOf(&definition, true)})
	}
	if s.lazy != nil {
		best = best.or(r.bestMember(s))
	}
	s.best, s.ranked = best, true
	return best
}

func (r *ranking) bestMember(s *symbol) offer {
	var best offer
	for _, in := range r.Inputs[s.lazy.position:] {
		archive, ok := in.File.(*objfile.Archive)
		if !ok || in.mode.wholeArchive {
			continue
		}
		for _, member := range archive.Definers(s.name) {
			from := source{in, member}
			if file := r.object(from); file != nil && (s.version != "" || ownVersion(cmp.Or(file.Definition(s.name), &objfile.Symbol{})) == "") {
				best = best.or(offer{from, rankOf(file.Definition(s.name), true)})
			}
		}
		if best.input != nil && best.rank == strongMember {
			break
		}
	}
	return best
}

// dropLibrariesReachedForChecks leaves out again the libraries that only other libraries use.
func (l *Link) dropLibrariesReachedForChecks() {
	if !l.does.has(ranksProviders) || !l.ChecksLibraries || l.Partial {
		return
	}
	used := map[*Input]bool{}
	for s := range l.symbols.all() {
		if s.referrer != nil && !s.defined() {
			used[l.provider(s)] = true
		}
		s.seenByLibrary = s.seenByLibrary || s.defined() && l.libraryMentions(s) // it stays exported
	}
	for _, in := range l.libraries {
		in.Dropped = in.mode.asNeeded && !used[in]
	}
}
