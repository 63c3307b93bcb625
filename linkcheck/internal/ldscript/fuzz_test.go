package ldscript_test

import (
	"errors"
	"strings"
	"testing"

	"linkgraph/linkcheck/internal/ldscript"
)

func FuzzScripts(f *testing.F) {
	f.Add(`/* c */ OUTPUT_FORMAT(elf64-x86-64) GROUP(a.so, AS_NEEDED(-lb "c d" =/e)) SEARCH_DIR(x) x = 1; INCLUDE y`)
	f.Add(`SECTIONS { .a : { b = .; } } VERSION { V { global: a; }; } INSERT AFTER .a PROVIDE(a = (1))`)
	f.Add("V1 { global: a; b*; extern \"C++\" { \"n::f()\"; n::[!a]?*; }; local: *; }; # c\nV2 { c; } V1;")
	f.Fuzz(func(t *testing.T, text string) {
		var versions ldscript.VersionScript
		_, scriptErr := ldscript.Parse(text)
		for _, err := range []error{scriptErr, versions.Add(text)} {
			if syntax, ok := errors.AsType[*ldscript.SyntaxError](err); err != nil && (!ok || syntax.Line < 1 || syntax.Line > 1+strings.Count(text, "\n")) {
				t.Fatalf("error with no line of the text: %v", err)
			}
		}
		for _, rule := range versions.Rules[:min(len(versions.Rules), 20)] {
			if match := versions.Match(rule.Pattern); !rule.Wildcard && !rule.Demangled && (match == nil || match.Pattern != rule.Pattern) {
				t.Fatalf("%+v is beaten by %+v", rule, match)
			}
			versions.HidesInNode("_ZN1n1fEv", rule.Version)
		}
	})
}

func TestDeepNesting(t *testing.T) {
	for start, open := range map[string]string{"ASSERT": "(", "SECTIONS": "{", "INPUT(": "AS_NEEDED(", "VERSION{": "{", "{": `extern "C"{`} {
		text := start + strings.Repeat(open, 1_000_000)
		if _, err := ldscript.Parse(text); err == nil || new(ldscript.VersionScript).Add(text) == nil {
			t.Errorf("%s%s... is accepted", start, open)
		}
	}
}
