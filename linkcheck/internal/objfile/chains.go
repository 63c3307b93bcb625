package objfile

import (
	"iter"
	"math/bits"
	"sync/atomic"
)

// chainedHashes maps a hash to numbers, the last added first. One goroutine may add while others walk.
type chainedHashes struct {
	heads   []atomic.Int32
	entries []chainEntry // entry 0 is unused, and ends every chain
	used    int32
}

type chainEntry struct {
	hash         uint32 // with its lowest bit set
	number, next int32
}

func newChainedHashes(capacity int) *chainedHashes {
	return &chainedHashes{heads: make([]atomic.Int32, 1<<bits.Len(uint(capacity))), entries: make([]chainEntry, capacity+1)}
}

// hashList maps the hashes of a list to their positions, which are then found in rising order.
func hashList(length int, hashAt func(position int) uint32) *chainedHashes {
	c := newChainedHashes(length)
	for i := length - 1; i >= 0; i-- {
		c.add(hashAt(i), int32(i))
	}
	return c
}

// withRoom returns a larger copy if so many more entries do not fit. It takes nil for an empty table.
func (c *chainedHashes) withRoom(more int) *chainedHashes {
	const firstCapacity = 1<<14 - 1
	if c == nil {
		return newChainedHashes(max(more, firstCapacity))
	}
	if int(c.used)+more < len(c.entries) {
		return c
	}
	larger := newChainedHashes(2 * (int(c.used) + more))
	for _, entry := range c.entries[1 : c.used+1] {
		larger.add(entry.hash, entry.number)
	}
	return larger
}

func (c *chainedHashes) head(hash uint32) *atomic.Int32 {
	return &c.heads[Spread(hash)&(len(c.heads)-1)]
}

func (c *chainedHashes) add(hash uint32, number int32) {
	head := c.head(hash)
	c.used++
	c.entries[c.used] = chainEntry{hash: hash | 1, number: number, next: head.Load()}
	head.Store(c.used)
}

// numbers yields those of the hashes that equal this one but for the lowest bit. It takes nil for an empty table.
func (c *chainedHashes) numbers(hash uint32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		if c == nil {
			return
		}
		for at := c.head(hash).Load(); at != 0; at = c.entries[at].next {
			if entry := &c.entries[at]; entry.hash == hash|1 && !yield(entry.number) {
				return
			}
		}
	}
}

// Spread mixes a hash, less its lowest bit, for use as a table index.
func Spread(hash uint32) int { return int(uint64(hash|1) * 0x9e3779b97f4a7c15 >> 33) }
