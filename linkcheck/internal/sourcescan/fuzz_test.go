package sourcescan

import (
	"strings"
	"testing"
)

func FuzzPlaces(f *testing.F) {
	f.Add("#ifndef G\n#define G\n#define A (A + 1)\n#if A ? 1 << 2 : !defined(B)\napi_a\n#elif 1 / 0\n#include \"a.c\"\n#endif\n#endif\n")
	f.Add("extern \"C\" { int (*f)(int) = 0; }\nnamespace a { struct B final : C<(1 > 2)> { ~B() { api_\\\nb(R\"x()x\"); } }; using a::b; int f[2]; }")
	f.Fuzz(func(t *testing.T, source string) {
		s, lines := scannerOf(source), 1+strings.Count(source, "\n")
		for _, m := range s.Mentions([]Unit{{Source: "/p/a.c"}}, func(string) bool { return true }) {
			if m.Name == "" || m.Line < 1 || m.Line > lines {
				t.Fatalf("%+v, in %d lines", m, lines)
			}
		}
		for _, name := range [][]string{{"f"}, {"a", "B", "*"}} {
			if line, ok := s.LooksDefinedIn("/p/a.c", name); ok && (line < 1 || line > lines) {
				t.Fatalf("%q is on line %d of %d", name, line, lines)
			}
		}
	})
}

func TestDeepNestingAndSelfReference(t *testing.T) {
	deep := func(open string) string { return strings.Repeat(open, 1_000_000) }
	for _, source := range []string{
		deep("(") + ";", deep("{"), deep("< ") + ";", deep("namespace a{int b;")[:1<<20],
		deep("#if 1\n"), "#if " + deep("("), "#define A A\n#if A", "#include \"a.c\"",
	} {
		s := scannerOf(source + "\napi_a")
		if got := names(s.Mentions([]Unit{{Source: "/p/a.c"}}, isAPI)); got != "a" {
			t.Errorf("%.20q: got %q", source, got)
		}
		s.LooksDefinedIn("/p/a.c", []string{"f"})
	}
}
