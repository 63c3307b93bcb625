package objfile

// Scope is an ordered set of shared objects in which to look symbols up.
//
// A large library is asked through its own hash table. Asking hundreds of small ones in turn would
// cost more than listing their hashes once, so those go into one table of hash to position.
type Scope struct {
	members []*Shared
	probed  []int32
	slots   []scopeSlot
	used    int
	found   []Symbol
}

type scopeSlot struct {
	hash   uint32 // never 0 when in use
	member int32
}

const (
	smallLibrary  = 2000
	probedAtFirst = 8
)

// Add appends a member and returns its position.
func (s *Scope) Add(shared *Shared) int {
	position := int32(len(s.members))
	s.members = append(s.members, shared)
	if position < probedAtFirst || shared.exportCount() > smallLibrary {
		s.probed = append(s.probed, position)
		return int(position)
	}
	if need := 2 * (s.used + shared.exportCount() + 1); need > len(s.slots) {
		old, size := s.slots, max(len(s.slots), 1024)
		for size < 2*need {
			size *= 2
		}
		s.slots, s.used = make([]scopeSlot, size), 0
		for _, slot := range old {
			if slot.hash != 0 {
				s.insert(slot)
			}
		}
	}
	for hash := range shared.ExportHashes() {
		s.insert(scopeSlot{hash, position})
	}
	return int(position)
}

// Spread mixes a hash, less its lowest bit, for use as a table index.
func Spread(hash uint32) int { return int(uint64(hash|1) * 0x9e3779b97f4a7c15 >> 33) }

func (s *Scope) insert(slot scopeSlot) {
	mask := len(s.slots) - 1
	at := Spread(slot.hash) & mask
	for s.slots[at].hash != 0 {
		at = (at + 1) & mask
	}
	s.slots[at] = slot
	s.used++
}

// Find returns the position of the first member with a definition that accept takes, and that
// definition. The position is negative if there is none.
func (s *Scope) Find(name string, hash uint32, accept func(member int, definition *Symbol) bool) (int, Symbol) {
	best, definition := int32(len(s.members)), Symbol{}
	try := func(member int32) {
		s.found = s.members[member].Definitions(s.found[:0], name, hash)
		for i := range s.found {
			if accept(int(member), &s.found[i]) {
				best, definition = member, s.found[i]
				return
			}
		}
	}
	if mask := len(s.slots) - 1; mask > 0 {
		for at := Spread(hash) & mask; s.slots[at].hash != 0; at = (at + 1) & mask {
			if slot := s.slots[at]; slot.hash == hash|1 && slot.member < best {
				try(slot.member)
			}
		}
	}
	for _, member := range s.probed {
		if member >= best {
			break
		}
		try(member)
	}
	if int(best) == len(s.members) {
		return -1, definition
	}
	return int(best), definition
}
