package objfile

// A CREL table starts with a count and two switches. Each entry then gives how far the offset moves, and the
// differences in symbol, type and addend that are not zero, all as LEB128 numbers.

// compactRelocations is image.relocations for such a table.
func compactRelocations(table []byte, yield func(offset uint64, symbol int, kind uint32) bool) {
	const hasAddends, shiftMask = 4, 3
	next := func(signed bool) (value uint64) {
		for shift := 0; len(table) > 0; {
			b := table[0]
			table, value, shift = table[1:], value|uint64(b&0x7f)<<shift, shift+7
			if b < 0x80 {
				if signed && b&0x40 != 0 {
					value |= ^uint64(0) << shift
				}
				break
			}
		}
		return value
	}
	header, flagBits := next(false), 2
	if header&hasAddends != 0 {
		flagBits = 3
	}
	var offset uint64
	var symbol, kind uint32
	for count := header >> 3; count > 0 && len(table) > 0; count-- {
		// The first number can be wider than 64 bits, so its flags are taken off apart.
		first := table[0]
		table, offset = table[1:], offset+uint64(first&0x7f)>>flagBits
		if first >= 0x80 {
			offset += next(false) << (7 - flagBits)
		}
		if first&1 != 0 {
			symbol += uint32(next(true))
		}
		if first&2 != 0 {
			kind += uint32(next(true))
		}
		if uint64(first)&header&hasAddends != 0 {
			next(true)
		}
		if !yield(offset<<(header&shiftMask), int(symbol), kind) {
			return
		}
	}
}
