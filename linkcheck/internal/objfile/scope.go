package objfile

// Scope is an ordered set of shared objects in which to look symbols up.
//
// A large library is asked through its own hash table. Asking hundreds of small ones in turn would
// cost more than listing their hashes, so those are found through an Index.
type Scope struct {
	// Index may be nil, for a scope that shares with no other.
	Index *Index

	members []*Module
	probed  []int32
	// positions holds one more than the position of each listed member, by its number in the index.
	positions []int32
	found     []Symbol
}

const (
	smallLibrary  = 2000
	probedAtFirst = 4
)

// Add appends a member.
func (s *Scope) Add(shared *Module) {
	position := int32(len(s.members))
	s.members = append(s.members, shared)
	if position < probedAtFirst || shared.exportCount() > smallLibrary || !s.list(shared, position) {
		s.probed = append(s.probed, position)
	}
}

// list fails for a library that is listed at an earlier position.
func (s *Scope) list(shared *Module, position int32) bool {
	if s.Index == nil {
		s.Index = &Index{}
	}
	number := int(s.Index.enter(shared))
	if number >= len(s.positions) {
		s.positions = append(s.positions, make([]int32, number+1-len(s.positions))...)
	}
	if s.positions[number] != 0 {
		return false
	}
	s.positions[number] = position + 1
	return true
}

// Find returns the position of the first member with a definition that accept takes, and that
// definition. The position is negative if there is none.
func (s *Scope) Find(name string, hash uint32, accept func(member int, definition *Symbol) bool) (int, Symbol) {
	best, definition := int32(len(s.members)), Symbol{}
	try := func(member int32) {
		if member >= best {
			return
		}
		s.found = s.members[member].Definitions(s.found[:0], name, hash)
		for i := range s.found {
			if accept(int(member), &s.found[i]) {
				best, definition = member, s.found[i]
				return
			}
		}
	}
	if s.tryListed(hash, try) {
		for i := 0; i < len(s.probed) && s.probed[i] < best; i++ {
			try(s.probed[i])
		}
	} else {
		for member := int32(0); member < best; member++ {
			try(member)
		}
	}
	if int(best) == len(s.members) {
		return -1, definition
	}
	return int(best), definition
}

// tryListed gives up on a name that so many libraries export, as every one may an inline function,
// that asking each member is quicker.
func (s *Scope) tryListed(hash uint32, try func(member int32)) (complete bool) {
	if len(s.positions) == 0 {
		return true
	}
	steps := len(s.members)
	for number := range s.Index.table.Load().numbers(hash) {
		if steps--; steps < 0 {
			return false
		}
		if int(number) < len(s.positions) && s.positions[number] != 0 {
			try(s.positions[number] - 1)
		}
	}
	return true
}
