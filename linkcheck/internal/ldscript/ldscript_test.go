package ldscript_test

import (
	"errors"
	"reflect"
	"testing"

	"linkgraph/linkcheck/internal/ldscript"
)

func TestParse(t *testing.T) {
	type inputs = []ldscript.Input
	for text, want := range map[string]ldscript.Script{
		"/* GNU ld script */\nOUTPUT_FORMAT(elf64-x86-64)\nGROUP ( /lib/libc.so.6 AS_NEEDED ( /lib64/ld.so ) last.a )": {
			Format: "elf64-x86-64",
			Lists:  []ldscript.List{{Group: true, Inputs: inputs{{Name: "/lib/libc.so.6"}, {Name: "/lib64/ld.so", AsNeeded: true}, {Name: "last.a"}}}},
		},
		`INPUT(-lx , "a b.o" =/lib/y.so)`:                     {Lists: []ldscript.List{{Inputs: inputs{{Name: "-lx"}, {Name: "a b.o"}, {Name: "=/lib/y.so"}}}}},
		`SEARCH_DIR("/opt"); ENTRY(go) EXTERN(a b)`:           {SearchDirs: []string{"/opt"}, Entry: "go", Externs: []string{"a", "b"}},
		"a = b + 1; PROVIDE(c = 0);":                          {Defines: []string{"a", "c"}},
		"SECTIONS { . = 16; .text : { mark = .; *(.text) } }": {Unmodelled: "SECTIONS", Defines: []string{"mark"}},
	} {
		if got, err := ldscript.Parse(text); err != nil || !reflect.DeepEqual(*got, want) {
			t.Errorf("%s:\n got %+v, %v\nwant %+v", text, got, err, want)
		}
	}
}

func TestSyntaxErrorsNameTheLine(t *testing.T) {
	for text, line := range map[string]int{"INPUT(a": 1, "\n\nplain words": 3, "\n/* open": 2, `INPUT("a`: 1, "SECTIONS {\n": 2, "VERSION { V { a;": 1} {
		_, err := ldscript.Parse(text)
		if syntax, ok := errors.AsType[*ldscript.SyntaxError](err); !ok || syntax.Line != line {
			t.Errorf("%q: got %v, want an error on line %d", text, err, line)
		}
	}
}

func TestVersionScriptPrecedence(t *testing.T) {
	var script ldscript.VersionScript
	err := script.Add(`V1 { global: api_*; exact; extern "C++" { ns::*; "free(int)"; }; local: api_private; *; }; # comment
		V2 { api_new?; x[!0-4]; } V1;`)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"exact": "V1", "api_open": "V1", "api_private": "local", "api_new1": "V2", "other": "local", "x5": "V2", "x4": "local",
		"_ZN2ns1fEv": "V1", "_Z4freei": "V1", "_Z4freel": "local",
	} {
		if rule := script.Match(name); rule == nil || rule.Local != (want == "local") || !rule.Local && rule.Version != want {
			t.Errorf("%s: got %+v, want %s", name, rule, want)
		}
	}
	if !script.HidesInNode("x5", "V1") || script.HidesInNode("exact", "V1") || script.HidesInNode("other", "V2") {
		t.Error("a node must be judged by its own patterns only")
	}
}
