package image

import "debug/pe"

// maxOrdinals follows from an ordinal's sixteen bits.
const maxOrdinals = 1 << 16

// readExports reads the export directory. It has a table of addresses, indexed by ordinal less a
// base, and two parallel tables that give each name its index. An address inside the directory
// itself is a forwarder's text.
func (r *reader) readExports(m *Image) {
	const what = "export table"
	start := r.directory(pe.IMAGE_DIRECTORY_ENTRY_EXPORT)
	if start == 0 {
		return
	}
	end := start + uint64(r.directories[pe.IMAGE_DIRECTORY_ENTRY_EXPORT].Size)
	field := func(offset uint64) uint64 { return r.number(start+offset, 4, what) }
	name, base, count, nameCount := field(12), field(16), field(20), field(24)
	addresses, names, indexes := field(28), field(32), field(36)
	if count > maxOrdinals {
		r.fail("its %s has %d entries, and there are only %d ordinals", what, count, maxOrdinals)
		return
	}
	if name != 0 {
		m.Name = r.text(name, what)
	}
	namesOf := map[uint64][]string{}
	for i := uint64(0); i < nameCount && r.err == nil; i++ {
		index := r.number(indexes+2*i, 2, what)
		namesOf[index] = append(namesOf[index], r.text(r.number(names+4*i, 4, what), what))
	}
	for i := range count {
		address := r.number(addresses+4*i, 4, what)
		if address == 0 { // a gap between ordinals
			continue
		}
		export := Export{Ordinal: int(base + i)}
		if start <= address && address < end {
			export.Forward = r.text(address, what)
		} else {
			s, _ := r.section(address)
			export.Data = !s.code
		}
		if len(namesOf[i]) == 0 {
			m.Exports = append(m.Exports, export)
		}
		for _, export.Name = range namesOf[i] {
			m.Exports = append(m.Exports, export)
		}
	}
}
