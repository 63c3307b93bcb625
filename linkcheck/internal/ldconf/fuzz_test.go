package ldconf

import (
	"encoding/binary"
	"path"
	"slices"
	"testing"
)

// dirsOf reads a system on which every file has the same text.
func dirsOf(text string) []string {
	return Dirs(Reader{
		Text: func(string) (string, error) { return text, nil },
		List: func(string) []string { return []string{"a.conf", "ld.so.conf"} },
	})
}

func FuzzCacheAndConf(f *testing.F) {
	f.Add(smallCache(binary.LittleEndian))
	f.Add(slices.Concat([]byte(oldMagic+"\x00\x00\x00\x00\x00"), smallCache(binary.BigEndian)))
	f.Add([]byte(oldMagic + "\x00\x01\x00\x00\x00\x03\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00/liba\x00"))
	f.Add([]byte("include *.conf\n/lib=libc6 # c\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			cache, _ := ParseCache(slices.Clip(data), order)
			for name, entries := range cache {
				if name == "" || len(entries) > len(data)/oldEntry || entries[0].Path == "" {
					t.Fatalf("%q: %+v", name, entries)
				}
			}
		}
		for _, dir := range dirsOf(string(data)) {
			if !path.IsAbs(dir) {
				t.Fatalf("%q is relative", dir)
			}
		}
	})
}

func TestConfThatIncludesItself(t *testing.T) {
	for text, want := range map[string]int{"include ld.so.conf\n/lib": 1, "include deeper/a.conf\n/lib": maxFiles} {
		if got := len(dirsOf(text)); got != want {
			t.Errorf("%q: read %d files, want %d", text, got, want)
		}
	}
}
