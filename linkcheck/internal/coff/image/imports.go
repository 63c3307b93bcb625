package image

import "debug/pe"

// readImports reads the import directory: a descriptor for each DLL, and then an empty one.
func (r *reader) readImports(m *Image) {
	const what = "import table"
	const size, nameOffset, addressesOffset = 20, 12, 16
	for at := r.directory(pe.IMAGE_DIRECTORY_ENTRY_IMPORT); at != 0; at += size {
		lookups, name, addresses := r.number(at, 4, what), r.number(at+nameOffset, 4, what), r.number(at+addressesOffset, 4, what)
		if name == 0 || addresses == 0 {
			return
		}
		if lookups == 0 { // some linkers write only the table that the loader overwrites
			lookups = addresses
		}
		m.Imports = append(m.Imports, Import{DLL: r.text(name, what), Symbols: r.symbols(lookups, 0, what)})
	}
}

// readDelayLoads reads the directory of DLLs that the image's own code loads at the first call.
func (r *reader) readDelayLoads(m *Image) {
	const what = "delay-load table"
	const size, nameOffset, lookupsOffset, relative = 32, 4, 16, 1
	for at := r.directory(pe.IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT); at != 0; at += size {
		name, lookups := r.number(at+nameOffset, 4, what), r.number(at+lookupsOffset, 4, what)
		if name == 0 {
			return
		}
		var base uint64
		if r.number(at, 4, what)&relative == 0 && name >= r.base { // Visual C++ 6 wrote whole addresses
			base = r.base
		}
		m.Imports = append(m.Imports, Import{DLL: r.text(name-base, what), Delayed: true, Symbols: r.symbols(lookups-base, base, what)})
	}
}

// symbols reads a lookup table. An entry with its top bit set is an ordinal; any other points to a
// two-byte hint and a name.
func (r *reader) symbols(at, base uint64, what string) []Symbol {
	var symbols []Symbol
	for ; ; at += r.word {
		switch entry := r.number(at, r.word, what); {
		case entry == 0:
			return symbols
		case entry>>(8*r.word-1) != 0:
			symbols = append(symbols, Symbol{Ordinal: int(uint16(entry))})
		default:
			symbols = append(symbols, Symbol{Name: r.text(entry-base+2, what)})
		}
	}
}
