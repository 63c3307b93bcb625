package image

import (
	"cmp"
	"encoding/binary"
)

func (r *reader) readImports() error {
	switch {
	case r.fixups != nil:
		return r.readFixups(r.fixups)
	case r.binds != nil:
		return cmp.Or(r.readBinds(r.binds, false), r.readBinds(r.lazyBinds, true))
	}
	return r.readUndefined()
}

func (r *reader) addImport(c *cursor, imported Import) {
	if imported.From < Coalesced || int(imported.From) > len(r.Needs) {
		c.fail("takes a symbol from library %d of %d", imported.From, len(r.Needs))
	} else if c.err == nil && !r.seen[imported] {
		r.seen[imported], r.Imports = true, append(r.Imports, imported)
	}
}

// A bind table is a program. Each byte has an opcode in its high half and a small operand in its low half.
const (
	bindDone = iota
	bindSetOrdinal
	bindSetLargeOrdinal
	bindSetSpecialOrdinal
	bindSetSymbol
	bindSetType
	bindSetAddend
	bindSetSegment
	bindAdvance
	bindOnce
	bindAndAdvance
	bindAndAdvanceScaled
	bindRepeatedly
	bindThreaded
)

// readBinds runs a bind table. In the lazy one, each entry ends as the whole of the other does.
func (r *reader) readBinds(c *cursor, lazy bool) error {
	const weakFlag = 1
	next := Import{Lazy: lazy}
	for c.more() {
		code := c.uint8()
		opcode, operand := code>>4, code&0xf
		switch opcode {
		case bindDone:
			if !lazy {
				return nil
			}
		case bindSetOrdinal:
			next.From = Ordinal(operand)
		case bindSetLargeOrdinal:
			next.From = largeOrdinal(c)
		case bindSetSpecialOrdinal:
			next.From = -Ordinal(-operand & 0xf)
		case bindSetSymbol:
			next.Name, next.Weak = r.own(c, c.text()), operand&weakFlag != 0
		case bindSetType:
		case bindSetAddend, bindSetSegment, bindAdvance:
			c.skipLEB()
		case bindOnce, bindAndAdvance, bindAndAdvanceScaled, bindRepeatedly:
			r.bind(c, opcode, next)
		case bindThreaded:
			if operand == 0 {
				c.skipLEB() // the number of symbols
			}
		default:
			c.fail("has the unknown opcode %#x", code)
		}
	}
	return c.err
}

func (r *reader) bind(c *cursor, opcode uint8, imported Import) {
	if opcode == bindRepeatedly {
		c.skipLEB()
	}
	if opcode == bindRepeatedly || opcode == bindAndAdvance {
		c.skipLEB()
	}
	if imported.Name == "" {
		c.fail("binds a symbol with no name")
	}
	// One symbol is often bound in thousands of places, and this spares hashing a long name for each.
	if r.lastBound != imported {
		r.spend(c, len(imported.Name))
		r.addImport(c, imported)
	}
	r.lastBound = imported
}

func largeOrdinal(c *cursor) Ordinal { return Ordinal(min(c.uleb(), 1<<30)) }

// The entries of the chained fixups' import table have one of three sizes.
const (
	importPlain = iota + 1
	importWithAddend
	importWithWideAddend
)

// readFixups reads only the imports. dyld resolves them all, whatever the chains then do with them.
func (r *reader) readFixups(c *cursor) error {
	header := decode[struct{ Version, Starts, Imports, Names, Count, Format, NameFormat uint32 }](c)
	if header.Version != 0 || header.NameFormat != 0 || header.Format < importPlain || header.Format > importWithWideAddend {
		c.fail("has an unknown format")
	}
	size := uint64(2) << header.Format
	for i := uint64(0); i < uint64(header.Count) && c.err == nil; i++ {
		c.seek(uint64(header.Imports) + i*size)
		entry, bits := c.fixed(int(size)), 8
		fields := uint64(binary.LittleEndian.Uint32(entry))
		name := fields >> (bits + 1)
		if header.Format == importWithWideAddend {
			bits, name = 16, uint64(binary.LittleEndian.Uint32(entry[4:]))
		}
		// The highest sixteen ordinals are the negative ones.
		from := Ordinal(fields & (1<<bits - 1))
		if from > 1<<bits-16 {
			from -= 1 << bits
		}
		r.addImport(c, Import{Name: r.nameAt(c, uint64(header.Names)+name), From: from, Weak: fields>>bits&1 != 0})
	}
	return c.err
}
