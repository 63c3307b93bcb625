package linker

import (
	"math/bits"
	"slices"

	"linkgraph/linkcheck/internal/objfile"
)

// GNU ld and gold walk an archive's index from start to end, and again until a pass takes nothing. A C++
// archive lists far more names than a link lacks, so this visits, in the same order, only the entries
// that could be wanted.

func (l *Link) scan(in *Input, archive *objfile.Archive) {
	index := archive.Index()
	wanted := &candidates{archive: archive, size: len(index)}
	l.sift()
	// Striking symbols off and looking them up pays only if there are fewer of them than entries.
	// For Windows an entry may be wanted under another name.
	if len(l.open) < len(index) && !l.arch.Windows {
		l.open = slices.DeleteFunc(l.open, (*symbol).isSettledByObject)
		wanted.marks = make([]uint64, (len(index)+63)/64)
		wanted.follow(l.open)
	}
	for before := int32(-1); before != in.Pulled; {
		before = in.Pulled
		for i := wanted.from(0); i < len(index); i = wanted.from(i + 1) {
			if in.taken[index[i].Member] {
				continue
			}
			for _, s := range l.indexed(&index[i]) {
				if l.lacks(s, in, index[i].Member) {
					l.take(in, index[i].Member, s)
					l.sift()
					wanted.follow(l.open)
				}
			}
		}
	}
}

func (s *symbol) isSettledByObject() bool { return s.definition != nil && !s.isCommon() }

// sift brings open up to date with the table.
func (l *Link) sift() {
	for ; l.sifted < l.symbols.count; l.sifted++ {
		if s := l.symbols.at(uint32(l.sifted + 1)); !s.isSettledByObject() {
			l.open = append(l.open, s)
		}
	}
}

// candidates is a set of positions in an archive's index.
type candidates struct {
	archive *objfile.Archive
	size    int
	marks   []uint64 // nil if every position counts
	// followed is how many of the open symbols are marked.
	followed int
}

func (c *candidates) follow(open []*symbol) {
	for ; c.marks != nil && c.followed < len(open); c.followed++ {
		for at := range c.archive.EntriesLike(open[c.followed].hash) {
			c.marks[at/64] |= 1 << (at % 64)
		}
	}
}

// from returns the first position that is not below start, or one past the index.
func (c *candidates) from(start int) int {
	for ; c.marks != nil && start < c.size; start = start/64*64 + 64 {
		if rest := c.marks[start/64] >> (start % 64); rest != 0 {
			return start + bits.TrailingZeros64(rest)
		}
	}
	return start
}
