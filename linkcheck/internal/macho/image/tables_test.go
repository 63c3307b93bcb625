package image

import (
	"encoding/binary"
	"reflect"
	"strings"
	"testing"
)

// RequireOrdinalsInRange checks what the model of dyld relies on.
func RequireOrdinalsInRange(t *testing.T, m *Image) {
	for _, imported := range m.Imports {
		if imported.From < Coalesced || int(imported.From) > len(m.Needs) {
			t.Errorf("%+v among %d libraries", imported, len(m.Needs))
		}
	}
	for _, export := range m.Exports {
		if export.From < Self || int(export.From) > len(m.Needs) {
			t.Errorf("%+v among %d libraries", export, len(m.Needs))
		}
	}
}

var tableReaders = map[string]func(*reader, *cursor) error{
	"binds":  func(r *reader, c *cursor) error { return r.readBinds(c, false) },
	"lazy":   func(r *reader, c *cursor) error { return r.readBinds(c, true) },
	"fixups": (*reader).readFixups,
	"trie":   (*reader).readTrie,
}

func readTable(kind string, data []byte) (*Image, error) {
	r := &reader{Image: &Image{Needs: make([]Need, 2), Exports: map[string]Export{}}, budget: nameBudget * len(data), seen: map[Import]bool{}}
	return r.Image, tableReaders[kind](r, &cursor{data: data, what: "table"})
}

const fixupsHeader = "\x00\x00\x00\x00\x00\x00\x00\x00\x1c\x00\x00\x00\x20\x00\x00\x00"

// tables holds what lld does not write.
var tables = []struct {
	name, kind, data string
	imports          []Import
	exports          map[string]Export
	fault            string
}{
	{name: "a symbol that is re-exported under another name", kind: "trie", data: "\x00\x02a\x00\x08b\x00\x0e\x04\x08\x02z\x00\x00\x03\x08\x01\x00\x00",
		exports: map[string]Export{"a": {2, "z"}, "b": {1, "b"}}},
	{name: "a re-export from no library", kind: "trie", data: "\x03\x08\x03\x00\x00", fault: "from library 3 of 2"},
	{name: "a loop", kind: "trie", data: "\x00\x01a\x00\x00", fault: "has a loop"},
	{name: "an edge that leaves", kind: "trie", data: "\x00\x01a\x00\x7f", fault: "points outside"},
	{name: "threaded binds", kind: "binds", data: "\xd0\x81\x01\x3f\x41a\x00\x90\x30\x40b\x00\xc0\x02\x08\xd1\x00\xff",
		imports: []Import{{Name: "a", From: MainProgram, Weak: true}, {Name: "b"}}},
	{name: "a name that is never bound", kind: "binds", data: "\x11\x40a\x00\x00"},
	{name: "a bind from no library", kind: "lazy", data: "\x13\x40a\x00\x90", fault: "from library 3 of 2"},
	{name: "an unknown opcode", kind: "binds", data: "\xe0", fault: "unknown opcode 0xe0"},
	{name: "one long name for ever", kind: "binds", data: "\x40" + strings.Repeat("a", 999) + "\x00" + strings.Repeat("\x11\x90\x12\x90", 99), fault: "more than 32 times"},
	{name: "a coalesced import", kind: "fixups", data: fixupsHeader + "\x01\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\xfd\x00\x00\x00a\x00",
		imports: []Import{{Name: "a", From: Coalesced}}},
	{name: "too many imports", kind: "fixups", data: fixupsHeader + "\xff\xff\xff\xff\x01\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00a\x00", fault: "cut short"},
	{name: "compressed names", kind: "fixups", data: fixupsHeader + "\x00\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00", fault: "unknown format"},
}

func TestTables(t *testing.T) {
	for _, c := range tables {
		m, err := readTable(c.kind, []byte(c.data))
		switch {
		case c.fault != "" && (err == nil || !strings.Contains(err.Error(), c.fault)), c.fault == "" && err != nil:
			t.Errorf("%s: got the error %v, want %q", c.name, err, c.fault)
		case err == nil && (!reflect.DeepEqual(m.Imports, c.imports) || c.exports != nil && !reflect.DeepEqual(m.Exports, c.exports)):
			t.Errorf("%s: got %+v and %+v", c.name, m.Imports, m.Exports)
		}
	}
}

func TestNeedWithFlags(t *testing.T) {
	r := &reader{Image: &Image{}, budget: 99}
	for _, flags := range []string{"\x01", "\x03"} {
		r.readNeed(&cursor{data: []byte("\x0c\x00\x00\x00\x1e\x00\x00\x00\x1c\x00\x00\x00\x00\x18\x74\x1a\x00\x00\x00\x00\x00\x00\x00\x00" + flags + "\x00\x00\x00a\x00")})
	}
	if want := []Need{{Name: "a", Weak: true}, {Name: "a", Reexported: true}}; !reflect.DeepEqual(r.Needs, want) {
		t.Errorf("got %+v", r.Needs)
	}
}

// FuzzTables reaches further than FuzzRead, most of whose input is padding.
func FuzzTables(f *testing.F) {
	for _, c := range tables {
		f.Add([]byte(c.data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for kind := range tableReaders {
			if m, err := readTable(kind, data); err == nil {
				RequireOrdinalsInRange(t, m)
			}
		}
	})
}

func TestTooManyRunPaths(t *testing.T) {
	const header, runPath = "\xcf\xfa\xed\xfe\x0c\x00\x00\x01\x00\x00\x00\x00\x06\x00\x00\x00", "\x1c\x00\x00\x80\x10\x00\x00\x00\x0c\x00\x00\x00abc\x00"
	for count, fails := range map[uint32]bool{mostRunPaths: false, mostRunPaths + 1: true} {
		data, _ := binary.Append([]byte(header), binary.LittleEndian, []uint32{count, count * uint32(len(runPath)), 0, 0})
		if _, err := Read("x", append(data, strings.Repeat(runPath, int(count))...)); (err != nil) != fails {
			t.Errorf("%d run paths gave %v", count, err)
		}
	}
}
