package objfile

import (
	"debug/elf"
	"strings"
)

// Each dynamic symbol has a 16-bit version number, whose top bit marks a non-default definition.
// DT_VERDEF names the numbers that the file defines, and DT_VERNEED, by library, those it needs.
// Both are chains of records that give the distance to the next.

const (
	hiddenVersion = 0x8000
	maxVersions   = 0x8000
)

func (d *dynamicFile) readVersions(s *Module) error {
	const baseFlag, weakFlag = 1, 2
	d.versions = d.at(elf.DT_VERSYM)
	budget, valid := maxVersions, true
	chain := func(table []byte, start, nextAt int, visit func(at int)) {
		for at := start; valid && table != nil; {
			if budget--; budget < 0 || at+nextAt+4 > len(table) {
				valid = false
				return
			}
			visit(at)
			next := int(d.u32(table, at+nextAt))
			if next == 0 {
				return
			}
			at += next
		}
	}
	name := func(table []byte, at int) string {
		value, ok := cString(d.names, d.u32(table, at))
		valid = valid && ok
		return strings.Clone(value)
	}
	defined, needed := d.at(elf.DT_VERDEF), d.at(elf.DT_VERNEED)
	chain(defined, 0, 16, func(at int) {
		if d.u16(defined, at+2)&baseFlag == 0 {
			version := name(defined, at+int(d.u32(defined, at+12)))
			d.nameVersion(d.u16(defined, at+4), version)
			s.Versions = append(s.Versions, version)
		}
	})
	chain(needed, 0, 12, func(at int) {
		library := name(needed, at+4)
		chain(needed, at+int(d.u32(needed, at+8)), 12, func(at int) {
			need := VersionNeed{Library: library, Version: name(needed, at+8), Weak: d.u16(needed, at+4)&weakFlag != 0}
			d.nameVersion(d.u16(needed, at+6), need.Version)
			s.VersionNeeds = append(s.VersionNeeds, need)
		})
	})
	if !valid {
		return d.damaged("its symbol version tables are invalid")
	}
	return nil
}

func (d *dynamicFile) nameVersion(number uint16, name string) {
	at := int(number &^ hiddenVersion)
	d.versionNames = append(d.versionNames, make([]string, max(0, at+1-len(d.versionNames)))...)
	d.versionNames[at] = name
}

func (d *dynamicFile) versioned(i int) Symbol {
	s := d.symbol(i)
	s.Zeroed = elf.SymType(s.Type) == elf.STT_OBJECT && s.Section != 0 && d.atAddress(d.word(d.entry(i), d.pick(4, 8))) == nil
	if number := d.u16(d.versions, 2*i); number&^hiddenVersion > 1 {
		if s.NonDefault = number&hiddenVersion != 0; int(number&^hiddenVersion) < len(d.versionNames) {
			s.Version = d.versionNames[number&^hiddenVersion]
		}
	}
	return s
}
