package objfile

import (
	"debug/elf"
)

// gnuHash is DT_GNU_HASH: a Bloom filter, then buckets that each start a run of symbols. chains holds
// each symbol's hash, with the lowest bit set on the last of a run.
type gnuHash struct {
	bloom, buckets, chains []byte
	first, shift           uint32
}

// readHashTables also finds the number of symbols, which no tag gives.
func (d *dynamicFile) readHashTables() error {
	var count uint64
	valid := true
	if table := d.at(elf.DT_GNU_HASH); table != nil {
		count, valid = d.readGNUHash(table)
	} else if d.sysv = d.at(elf.DT_HASH); d.sysv != nil {
		count = uint64(d.u32(d.sysv, 4))
		d.sysv, valid = span(d.sysv, 0, 4*(2+uint64(d.u32(d.sysv, 0))+count))
	}
	// A table with no exports may not count the imports either.
	if len(d.gnu.chains) == 0 && d.sysv == nil {
		count = max(count, d.symbolsBySection())
		for symbol := range d.relocated() {
			count = max(count, uint64(symbol)+1)
		}
	}
	var fits bool
	if d.entries, fits = span(d.at(elf.DT_SYMTAB), 0, count*uint64(d.pick(16, 24))); !valid || !fits {
		return d.damaged("its dynamic symbol or hash table lies outside the file")
	}
	return nil
}

func (d *dynamicFile) symbolsBySection() uint64 {
	sections, _ := d.sections()
	for _, section := range sections {
		if section.Type == elf.SHT_DYNSYM {
			return uint64(len(section.data) / d.pick(16, 24))
		}
	}
	return 0
}

func (d *dynamicFile) readGNUHash(table []byte) (count uint64, valid bool) {
	bloomSize, bucketsSize := uint64(d.u32(table, 8))*uint64(d.pick(4, 8)), 4*uint64(d.u32(table, 0))
	bloom, hasBloom := span(table, 16, bloomSize)
	buckets, hasBuckets := span(table, 16+bloomSize, bucketsSize)
	if !hasBloom || !hasBuckets {
		return 0, false
	}
	d.gnu = gnuHash{bloom: bloom, buckets: buckets, first: d.u32(table, 4), shift: d.u32(table, 12)}
	var last uint32
	for at := 0; at < len(buckets); at += 4 {
		last = max(last, d.u32(buckets, at))
	}
	if last == 0 || last < d.gnu.first {
		return uint64(d.gnu.first), true
	}
	chains := table[16+bloomSize+bucketsSize:]
	for at := 4 * int(last-d.gnu.first); at+4 <= len(chains); at += 4 {
		if d.u32(chains, at)&1 == 1 {
			d.gnu.chains = chains[:at+4]
			return uint64(d.gnu.first) + uint64(at/4) + 1, len(bloom) > 0
		}
	}
	return 0, false
}

func (d *dynamicFile) lookUp(found []Symbol, name string, hash uint32) []Symbol {
	if d.sysv != nil {
		return d.lookUpSysV(found, name, hash)
	}
	g := &d.gnu
	if len(g.chains) == 0 {
		return found
	}
	// The loader too takes the filter's size for a power of two.
	bits := uint32(d.pick(32, 64))
	word := d.word(g.bloom, int(hash>>3&^(bits>>3-1))&(len(g.bloom)-1))
	if word>>(hash&(bits-1))&(word>>(hash>>g.shift&(bits-1)))&1 == 0 {
		return found
	}
	start := d.u32(g.buckets, 4*int(hash%uint32(len(g.buckets)/4)))
	if start == 0 || start < g.first {
		return found
	}
	for i, end := int(start), int(g.first)+len(g.chains)/4; i < end; i++ {
		stored := d.u32(g.chains, 4*(i-int(g.first)))
		if stored|1 == hash|1 {
			found = d.appendIfNamed(found, i, name, hash)
		}
		if stored&1 == 1 {
			break
		}
	}
	return found
}

func (d *dynamicFile) lookUpSysV(found []Symbol, name string, hash uint32) []Symbol {
	var h uint32
	for i := range len(name) {
		h = h<<4 + uint32(name[i])
		h = (h ^ h>>24&0xf0) & 0x0fffffff
	}
	buckets := d.u32(d.sysv, 0)
	if buckets == 0 {
		return found
	}
	i := int(d.u32(d.sysv, 8+4*int(h%buckets)))
	for steps := d.count(); i != 0 && i < d.count() && steps > 0; steps-- {
		found = d.appendIfNamed(found, i, name, hash)
		i = int(d.u32(d.sysv, 8+4*(int(buckets)+i)))
	}
	return found
}

// gold can leave a hidden symbol in the table, but nothing binds to it.
func (d *dynamicFile) exported(i int) bool {
	return d.section(i) != elf.SHN_UNDEF && d.binding(i) != elf.STB_LOCAL && elfVisibility[d.entry(i)[d.pick(13, 5)]&3] != Hidden
}

func (d *dynamicFile) appendIfNamed(found []Symbol, i int, name string, hash uint32) []Symbol {
	if !d.isNamed(i, name) || !d.exported(i) {
		return found
	}
	s := d.versioned(i)
	s.Name, s.Hash = name, hash
	return append(found, s)
}

func (d *dynamicFile) named(i int) (Symbol, bool) {
	s := d.versioned(i)
	var ok bool
	s.Name, ok = d.name(i)
	s.Hash = Hash(s.Name)
	return s, ok
}

func (d *dynamicFile) exports(yield func(Symbol) bool) {
	for i := 1; i < d.count(); i++ {
		if !d.exported(i) {
			continue
		}
		// Each version node has a symbol of its own name.
		if s, ok := d.named(i); ok && (!s.Absolute || s.Name != s.Version) && !yield(s) {
			return
		}
	}
}
