package ldconf

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"slices"

	"linkgraph/linkcheck/internal/objfile"
)

// A cache is a header, a table of entries and their strings. The old format counts string offsets
// from the end of its table, the new one from its header. Before glibc 2.32 a file held an old table
// followed by a new one, which the loader prefers.

const (
	oldMagic, oldHeader, oldEntry = "ld.so-1.7.0", 16, 12
	newMagic, newHeader, newEntry = "glibc-ld.so.cache1.1", 48, 24

	extensionMagic = 0xeaa42174
	hwcapsSection  = 1
	// namedHWCaps marks an entry whose low 32 bits number a glibc-hwcaps subdirectory.
	namedHWCaps = 1 << 62
	maxPath     = 4096
)

// ErrBadCache says that the loader would ignore the file.
var ErrBadCache = errors.New("not a valid ld.so.cache")

// Cache maps a library's name to its entries, in the order of the file.
type Cache map[string][]CacheEntry

// CacheEntry is one file that ldconfig saw.
type CacheEntry struct {
	Path string
	// HWCaps names the glibc-hwcaps subdirectory that holds the file, if one does.
	HWCaps string
	// Legacy is set for a file in an older kind of CPU subdirectory, such as tls or haswell.
	Legacy bool

	flags uint32
}

// abiFlags gives the entry flags that each 64-bit loader takes. Where a CPU has several ABIs, all count.
var abiFlags = map[elf.Machine][]uint32{
	elf.EM_SPARCV9: {0x103}, elf.EM_IA_64: {0x203}, elf.EM_X86_64: {0x303}, elf.EM_S390: {0x403}, elf.EM_PPC64: {0x503},
	elf.EM_MIPS: {0x703, 0xe03}, elf.EM_AARCH64: {0xa03}, elf.EM_RISCV: {0xf03, 0x1003}, elf.EM_LOONGARCH: {0x1103, 0x1203},
}

var abiFlags32 = map[elf.Machine][]uint32{
	elf.EM_386: {1, 3}, elf.EM_PPC: {1, 3}, elf.EM_S390: {1, 3}, elf.EM_X86_64: {0x803}, elf.EM_ARM: {3, 0x903, 0xb03},
}

// Fits reports whether a loader for arch considers the entry. One for an unknown CPU considers all.
func (e CacheEntry) Fits(arch objfile.Arch) bool {
	flags := abiFlags[arch.Machine]
	if arch.Class == elf.ELFCLASS32 {
		flags = abiFlags32[arch.Machine]
	}
	return flags == nil || slices.Contains(flags, e.flags)
}

// ParseCache reads an ld.so.cache of any format, written for a CPU of the given byte order.
func ParseCache(data []byte, order binary.ByteOrder) (Cache, error) {
	r := cacheReader{data: data, order: order}
	if !bytes.HasPrefix(data, []byte(oldMagic)) {
		return r.readNew(0)
	}
	end := oldHeader + oldEntry*r.u32(12)
	if end > r.size() {
		return nil, ErrBadCache
	}
	for _, align := range []uint64{8, 4} {
		if start := (end + align - 1) / align * align; r.hasNew(start) {
			return r.readNew(start)
		}
	}
	cache := Cache{}
	for at := uint64(oldHeader); at < end; at += oldEntry {
		r.add(cache, at, end, CacheEntry{})
	}
	return cache, nil
}

// cacheReader gives zero for a read out of range.
type cacheReader struct {
	data  []byte
	order binary.ByteOrder
}

func (r cacheReader) size() uint64 { return uint64(len(r.data)) }

func (r cacheReader) u32(at uint64) uint64 {
	if at+4 > r.size() {
		return 0
	}
	return uint64(r.order.Uint32(r.data[at:]))
}

func (r cacheReader) text(at uint64) string {
	text, _, ended := bytes.Cut(r.data[min(at, r.size()):min(at+maxPath, r.size())], []byte{0})
	if !ended {
		return ""
	}
	return string(text)
}

func (r cacheReader) hasNew(start uint64) bool {
	return start <= r.size() && bytes.HasPrefix(r.data[start:], []byte(newMagic))
}

func (r cacheReader) readNew(start uint64) (Cache, error) {
	count := r.u32(start + 20)
	end := start + newHeader + newEntry*count
	if !r.hasNew(start) || end > r.size() {
		return nil, ErrBadCache
	}
	cache := make(Cache, count)
	names, nameCount := r.hwcapsTable(r.u32(start + 32))
	for at := start + newHeader; at < end; at += newEntry {
		var entry CacheEntry
		if bits := r.order.Uint64(r.data[at+16:]); bits&namedHWCaps == 0 {
			entry.Legacy = bits != 0
		} else if index := uint64(uint32(bits)); index < nameCount {
			entry.HWCaps = r.text(start + r.u32(names+4*index))
		} else {
			continue
		}
		r.add(cache, at, start, entry)
	}
	return cache, nil
}

// hwcapsTable finds the string offsets of the subdirectory names among the extension sections.
func (r cacheReader) hwcapsTable(extension uint64) (offset, count uint64) {
	const header, section = 8, 16
	if r.u32(extension) != extensionMagic {
		return 0, 0
	}
	for at, end := extension+header, min(r.size(), extension+header+section*r.u32(extension+4)); at < end; at += section {
		if r.u32(at) == hwcapsSection {
			return r.u32(at + 8), r.u32(at+12) / 4
		}
	}
	return 0, 0
}

func (r cacheReader) add(cache Cache, at, stringBase uint64, entry CacheEntry) {
	name := r.text(stringBase + r.u32(at+4))
	entry.flags, entry.Path = uint32(r.u32(at)), r.text(stringBase+r.u32(at+8))
	if name != "" && entry.Path != "" {
		cache[name] = append(cache[name], entry)
	}
}
