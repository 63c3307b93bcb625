package linker

import (
	"iter"
	"sync"

	"linkgraph/linkcheck/internal/objfile"
)

// symbol is the link's knowledge of one name at one version.
type symbol struct {
	name, version string
	hash          uint32
	visibility    objfile.Visibility

	// synthetic is set when a script or --defsym defines it.
	synthetic bool
	// wanted is set by a strong reference from an object, and forced by -u or a script.
	wanted, forced bool
	// binding merges the references so far. libraryBinding is what gold keeps once a library defines it.
	binding, libraryBinding binding
	// seenByLibrary is set by any reference from a shared library, weak ones included.
	seenByLibrary bool
	// live is set when a section that is kept uses it.
	live, liveWithoutBytecode bool
	// excluded is set when --exclude-libs covers a definition.
	excluded bool
	// rivalled is set when a library defines a hidden symbol too, and settled when an object names it after that.
	rivalled, settled bool
	// wrapped is set when --wrap sent its references elsewhere.
	wrapped bool
	// internalised is set when the optimiser was told that nothing else needs it.
	internalised bool
	// certain is set when the reference cannot be optimised away.
	certain bool
	// reported is set once a problem names it as undefined.
	reported bool
	// signsGroup is set once a COMDAT group of this name is kept.
	signsGroup bool
	// ranked is set once best covers libraries and members too.
	ranked bool
	// queued is set once lld for Windows has put a member in line for it.
	queued bool
	// exported is set once a link for Windows exports it.
	exported bool
	// storage is that of the definition, and referenceType what the referrer takes it for.
	storage       storage
	referenceType objfile.Type

	// provider is one more than the scope position of the library that defines it, once that is known.
	provider int32
	// member is the archive member that would define it, in lazy.
	member int32
	lazy   *Input
	// best is mold's choice among the objects that are in the link whatever happens.
	best offer

	owner      *object // holds the winning definition
	definition *objfile.Symbol
	// referrer is the first object with a reference, and library the first library with a strong one.
	referrer *object
	library  *Input

	// standIn is a weak external of COFF, and alias the symbol to which a link for Windows sends the references.
	standIn      *objfile.Symbol
	standInOwner *object
	alias        *symbol
}

func (s *symbol) defined() bool { return s.definition != nil || s.synthetic }

func (s *symbol) isCommon() bool { return s.definition != nil && s.definition.Kind == objfile.Common }

// table is an open-addressed hash table that reuses the hashes which inputs already carry.
type table struct {
	slots  []slot
	chunks [][]symbol
	count  int
	// These are room in which to gather the output's symbols, and are passed on with the table.
	spareExports, spareImports []objfile.Symbol
}

type slot struct {
	hash  uint32
	index uint32 // one more than the symbol's number
}

const chunkSize = 256

// A tree's links need far more symbols in all than at any one time.
var spareTables sync.Pool

func newTable() *table {
	if t, ok := spareTables.Get().(*table); ok {
		return t
	}
	return &table{}
}

func (t *table) release() {
	for _, chunk := range t.chunks[:(t.count+chunkSize-1)/chunkSize] {
		clear(chunk)
	}
	// Slots that one huge link left would be slow to clear after each small one.
	if len(t.slots) > 64*t.count {
		t.slots = nil
	}
	clear(t.slots)
	t.count = 0
	spareTables.Put(t)
}

func (t *table) at(index uint32) *symbol { return &t.chunks[(index-1)/chunkSize][(index-1)%chunkSize] }

// withHash yields the symbols whose hash equals this one but for the lowest bit.
func (t *table) withHash(hash uint32) iter.Seq[*symbol] {
	return func(yield func(*symbol) bool) {
		mask := len(t.slots) - 1
		for at := objfile.Spread(hash) & mask; mask > 0 && t.slots[at].index != 0; at = (at + 1) & mask {
			if t.slots[at].hash|1 == hash|1 && !yield(t.at(t.slots[at].index)) {
				return
			}
		}
	}
}

func (t *table) find(name, version string, hash uint32) *symbol {
	mask := len(t.slots) - 1
	for at := objfile.Spread(hash) & mask; mask > 0 && t.slots[at].index != 0; at = (at + 1) & mask {
		if t.slots[at].hash != hash {
			continue
		}
		if s := t.at(t.slots[at].index); s.name == name && s.version == version {
			return s
		}
	}
	return nil
}

func (t *table) intern(name, version string, hash uint32) *symbol {
	if s := t.find(name, version, hash); s != nil {
		return s
	}
	if 2*(t.count+1) > len(t.slots) {
		old := t.slots
		t.slots = make([]slot, max(4*len(old), 1024))
		for _, entry := range old {
			if entry.index != 0 {
				t.place(entry)
			}
		}
	}
	if t.count == len(t.chunks)*chunkSize {
		t.chunks = append(t.chunks, make([]symbol, chunkSize))
	}
	t.count++
	t.place(slot{hash: hash, index: uint32(t.count)})
	s := t.at(uint32(t.count))
	s.name, s.version, s.hash = name, version, hash
	return s
}

func (t *table) named(name string) *symbol { return t.intern(name, "", objfile.Hash(name)) }

func (t *table) place(entry slot) {
	mask := len(t.slots) - 1
	at := objfile.Spread(entry.hash) & mask
	for t.slots[at].index != 0 {
		at = (at + 1) & mask
	}
	t.slots[at] = entry
}

// all yields the symbols in the order first seen, including those added meanwhile.
func (t *table) all() iter.Seq[*symbol] {
	return func(yield func(*symbol) bool) {
		for index := 1; index <= t.count; index++ {
			if !yield(t.at(uint32(index))) {
				return
			}
		}
	}
}
