package objfile

import (
	"encoding/binary"
)

// LLVM bitcode is a stream of nested blocks, each with its length, so the module can be skipped.
// Two top-level blocks hold one blob each: a ready-made symbol table for linkers, and its strings.

const (
	bitcodeMagic = "BC\xc0\xde"
	strtabBlock  = 23
	symtabBlock  = 25
)

type bitReader struct {
	data []byte
	bit  uint64
}

func (r *bitReader) exhausted() bool { return r.bit > 8*uint64(len(r.data)) }

func (r *bitReader) fixed(width uint64) uint64 {
	var value uint64
	for i := range min(width, 64) {
		if at := r.bit / 8; at < uint64(len(r.data)) {
			value |= uint64(r.data[at]>>(r.bit%8)&1) << i
		}
		r.bit++
	}
	return value
}

func (r *bitReader) variable(width uint64) uint64 {
	var value uint64
	for shift := uint64(0); shift < 64; shift += width - 1 {
		chunk := r.fixed(width)
		value |= chunk & (1<<(width-1) - 1) << shift
		if chunk>>(width-1) == 0 {
			break
		}
	}
	return value
}

func (r *bitReader) align() { r.bit = (r.bit + 31) &^ 31 }

// blob reads a block that defines the abbreviation [code, blob] and then uses it.
func (r *bitReader) blob(width uint64) []byte {
	const defineAbbreviation, blobEncoding, firstAbbreviation = 2, 5, 4
	if r.fixed(width) != defineAbbreviation || r.variable(5) != 2 || r.fixed(1) != 1 {
		return nil
	}
	r.variable(8)
	if r.fixed(1) != 0 || r.fixed(3) != blobEncoding || r.fixed(width) != firstAbbreviation {
		return nil
	}
	size := r.variable(6)
	r.align()
	blob, _ := span(r.data, r.bit/8, size)
	return blob
}

func readBitcode(path string, data []byte) (*Object, error) {
	const enterBlock = 1
	blobs := map[uint64][]byte{}
	r := &bitReader{data: data, bit: 32}
	for r.fixed(2) == enterBlock {
		id, width := r.variable(8), r.variable(4)
		r.align()
		words := r.fixed(32)
		if id == strtabBlock || id == symtabBlock {
			blobs[id] = (&bitReader{data: data, bit: r.bit}).blob(width)
		}
		if r.bit += 32 * words; r.exhausted() {
			return nil, &DamagedError{Path: path, Cause: "a bitcode block runs past the end of the file"}
		}
	}
	symbols, ok := bitcodeSymbols(blobs[symtabBlock], blobs[strtabBlock])
	if !ok {
		return nil, &DamagedError{Path: path, Cause: "it is LLVM bitcode without a readable symbol table"}
	}
	return &Object{Path: path, IR: Bitcode, Symbols: symbols, bitcode: data}, nil
}

func bitcodeSymbols(table, names []byte) ([]Symbol, bool) {
	const (
		symbolsAt, recordSize, noComdat = 28, 24, 0xffffffff

		undefined, weak, common, global, formatSpecific = 1 << 3, 1 << 4, 1 << 5, 1 << 10, 1 << 11
	)
	word := func(b []byte, at int) uint64 { return uint64(binary.LittleEndian.Uint32(b[at:])) }
	if len(table) < symbolsAt+8 {
		return nil, false
	}
	records, ok := span(table, word(table, symbolsAt), word(table, symbolsAt+4)*recordSize)
	var symbols []Symbol
	for ; ok && len(records) > 0; records = records[recordSize:] {
		var name []byte
		name, ok = span(names, word(records, 0), word(records, 4))
		flags := word(records, 20)
		if flags&global == 0 || flags&formatSpecific != 0 || len(name) > maxName {
			continue
		}
		s := Symbol{
			Kind: Defined, Weak: flags&weak != 0, Unique: word(records, 16) != noComdat,
			Visibility: [4]Visibility{Default, Hidden, Protected, Default}[flags&3],
		}
		if flags&undefined != 0 {
			s.Kind = Undefined
		} else if flags&common != 0 {
			s.Kind = Common
		}
		s.setName(text(name))
		symbols = append(symbols, s)
	}
	return symbols, ok
}
