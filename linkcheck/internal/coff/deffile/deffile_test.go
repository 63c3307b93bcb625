package deffile_test

import (
	"reflect"
	"strings"
	"testing"

	"linkgraph/linkcheck/internal/coff/deffile"
	"linkgraph/linkcheck/internal/objfile"
)

const sample = "\ufeff; a comment\r\nLIBRARY \"my lib\" BASE=0x1000\r\nEXPORTS\r\n  open @1 NONAME\r\n  level DATA\r\n  old = close PRIVATE ; note\r\n"

func TestParse(t *testing.T) {
	want := &deffile.File{Name: "my lib.dll", Exports: []objfile.Export{
		{Name: "open", Symbol: "open"}, {Name: "level", Symbol: "level", Data: true}, {Name: "old", Symbol: "close", Private: true},
	}}
	for _, gnu := range []bool{false, true} {
		if gnu {
			want.Exports = append(want.Exports, objfile.Export{Name: "note", Symbol: "note"})
		}
		if got, err := deffile.Parse(sample, gnu); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("for GNU ld %t: got %+v and %v", gnu, got, err)
		}
	}
	if _, err := deffile.Parse("exports\n open", true); err == nil || !strings.Contains(err.Error(), "capitals") {
		t.Errorf("a keyword in lower case gives %v", err)
	}
	if got, err := deffile.Parse("EXPORTS open\nIMPORTS other.close", true); err != nil || got.Unmodelled != "IMPORTS" {
		t.Errorf("IMPORTS gives %+v and %v", got, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample, true)
	f.Add("NAME a\nSTACKSIZE 1,2\nEXCLUDE_SYMBOLS a, b\nEXPORTS a == b @ 3", false)
	f.Fuzz(func(t *testing.T, text string, gnu bool) {
		if file, err := deffile.Parse(text, gnu); (file == nil) == (err == nil) {
			t.Fatalf("got %v and %v", file, err)
		}
	})
}
