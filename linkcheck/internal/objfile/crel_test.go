package objfile

import (
	"fmt"
	"testing"
)

func TestCompactRelocations(t *testing.T) {
	for _, c := range []struct{ name, table, want string }{
		{"with addends", "\x24\x0f\x04\x04\x7c\x89\x01\x02\x51\x01\x31\x01", "0x1:4:4 0x12:6:4 0x1c:7:4 0x22:8:4 "},
		{"shifted, and back to an earlier symbol", "\x13\x07\x09\x01\x09\x7b", "0x8:9:1 0x18:4:1 "},
		{"cut short", "\xfc\xff\xff\x7f\x0f\x04\x04\x7c", "0x1:4:4 "},
	} {
		got := ""
		compactRelocations([]byte(c.table), func(offset uint64, symbol int, kind uint32) bool {
			got += fmt.Sprintf("%#x:%d:%d ", offset, symbol, kind)
			return true
		})
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
