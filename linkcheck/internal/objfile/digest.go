package objfile

import (
	"crypto/sha256"
	"debug/elf"
)

// Digest sums up what a link asks of an object: its symbols, its sections, and what each section that is
// loaded at run time refers to. Code, data, offsets and debugging information do not count.
func (o *Object) Digest() [sha256.Size]byte {
	c, hash := &coder{}, sha256.New()
	flush := func() {
		_, _ = hash.Write(c.data)
		c.data = c.data[:0]
	}
	c.arch(&o.Arch)
	codeNumber(c, &o.IR)
	roughSize := int(o.StaticSize >> 22)
	codeNumber(c, &roughSize)
	codeList(c, &o.Symbols, func(s *Symbol) {
		c.symbol(s)
		flush()
	})
	codeList(c, &o.Groups, func(g *Group) {
		c.text(&g.Signature)
		flush()
	})
	codeList(c, &o.Exports, func(e *Export) {
		c.text(&e.Name)
		c.text(&e.Symbol)
		c.flags(&e.Data, &e.Private)
	})
	codeList(c, &o.Unexported, c.text)
	c.flags(&o.NamesLibraries)
	fixed := o.FixedAddresses()
	codeList(c, &fixed, func(f *FixedAddress) {
		codeNumber(c, &f.Addressing)
		codeNumber(c, &f.In)
		codeNumber(c, &f.Global)
		c.text(&f.Symbol)
		c.text(&f.TypeName)
	})
	// The symbols come first in lastUser, and then the sections.
	lastUser := make([]int, len(o.Symbols)+len(o.Sections))
	target := func(r Relocation) int {
		if r.Global < 0 {
			return len(o.Symbols) + int(r.Section)
		}
		return r.Global
	}
	codeTargets := func(relocations *[]Relocation) {
		codeList(c, relocations, func(r *Relocation) {
			number := target(*r)
			codeNumber(c, &number)
		})
	}
	var distinct []Relocation
	for i := range o.Sections {
		s := &o.Sections[i]
		c.text(&s.Name)
		codeNumber(c, &s.Type)
		codeNumber(c, &s.Flags)
		codeNumber(c, &s.Link)
		codeNumber(c, &s.Group)
		switch {
		case s.Name == ".eh_frame" && !o.Arch.Windows:
			functions, shared := o.FrameRecords(i)
			codeList(c, &functions, codeTargets)
			codeTargets(&shared)
		case s.Flags&elf.SHF_ALLOC != 0:
			distinct = distinct[:0]
			for r := range o.Relocations(i) {
				if lastUser[target(r)] != i+1 {
					lastUser[target(r)], distinct = i+1, append(distinct, r)
				}
			}
			codeTargets(&distinct)
		}
		flush()
	}
	flush()
	return [sha256.Size]byte(hash.Sum(nil))
}
