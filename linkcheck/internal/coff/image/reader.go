package image

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"fmt"
	"sort"
)

// tableBudget is how many times its own size a file's tables and names may add up to. Only tables
// that overlap come near it, and they could make a small file take very long to read.
const tableBudget = 4

// reader reads an image by address. After its first error it returns zeros, which end every table.
type reader struct {
	data        []byte
	word        uint64 // the size of an address
	base        uint64
	directories [16]pe.DataDirectory
	sections    []section // by address
	budget      int
	err         error
}

// section is a range of addresses. What lies beyond its data is zeros.
type section struct {
	address, size uint64
	data          []byte
	code          bool
}

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

func (r *reader) directory(index int) uint64 { return uint64(r.directories[index].VirtualAddress) }

func (r *reader) section(address uint64) (section, bool) {
	i := sort.Search(len(r.sections), func(i int) bool { return r.sections[i].address > address }) - 1
	if i < 0 || address-r.sections[i].address >= r.sections[i].size {
		return section{}, false
	}
	return r.sections[i], true
}

// from returns the file's bytes from an address to the end of its section.
func (r *reader) from(address uint64, what string) []byte {
	s, ok := r.section(address)
	if !ok {
		r.fail("its %s points to address %#x, which is in no section", what, address)
	}
	if r.err != nil {
		return nil
	}
	return s.data[min(address-s.address, uint64(len(s.data))):]
}

func (r *reader) spend(size int) {
	if r.budget -= size; r.budget < 0 {
		r.fail("its tables overlap: they add up to more than %d times the size of the file", tableBudget)
	}
}

// number reads an integer of up to eight bytes.
func (r *reader) number(address, size uint64, what string) uint64 {
	var value [8]byte
	r.spend(int(size))
	copy(value[:size], r.from(address, what))
	return binary.LittleEndian.Uint64(value[:])
}

// text reads up to a zero byte.
func (r *reader) text(address uint64, what string) string {
	text, _, _ := bytes.Cut(r.from(address, what), []byte{0})
	r.spend(len(text) + 1)
	return string(text)
}
