package ldconf

import (
	"debug/elf"
	"encoding/binary"
	"slices"
	"testing"

	"linkgraph/linkcheck/internal/objfile"
)

// The loader's tests read caches that ldconfig wrote. These cover what it cannot write on every machine.

func smallCache(order binary.ByteOrder) []byte {
	const strings = newHeader + 2*newEntry
	data := make([]byte, strings)
	copy(data, newMagic)
	order.PutUint32(data[20:], 2)
	for i, flags := range []uint32{0x303, 3} {
		entry := data[newHeader+i*newEntry:]
		order.PutUint32(entry, flags)
		order.PutUint32(entry[4:], strings+3)
		order.PutUint32(entry[8:], uint32(strings+8*i))
		order.PutUint64(entry[16:], uint64(i))
	}
	return slices.Concat(data, []byte("/x/liba\x00/y/liba\x00"))
}

func TestCacheEntries(t *testing.T) {
	wide, narrow := objfile.Arch{Class: elf.ELFCLASS64, Machine: elf.EM_X86_64}, objfile.Arch{Class: elf.ELFCLASS32, Machine: elf.EM_386}
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		cache, err := ParseCache(smallCache(order), order)
		if err != nil || len(cache["liba"]) != 2 {
			t.Fatalf("%v: %v, %v", order, cache, err)
		}
		x, y := cache["liba"][0], cache["liba"][1]
		if x.Path != "/x/liba" || x.Legacy || !x.Fits(wide) || x.Fits(narrow) || y.Path != "/y/liba" || !y.Legacy || y.Fits(wide) || !y.Fits(narrow) {
			t.Errorf("%v: %+v", order, cache)
		}
	}
}

func FuzzParseCache(f *testing.F) {
	data := smallCache(binary.LittleEndian)
	for size := range len(data) + 1 {
		f.Add(data[:size])
	}
	f.Add([]byte(oldMagic + "\x00\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if cache, err := ParseCache(data, binary.LittleEndian); (cache == nil) == (err == nil) {
			t.Errorf("got %v and %v", cache, err)
		}
	})
}
