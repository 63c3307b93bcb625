package sourcescan

import (
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"
)

type files map[string]string

func (f files) read(path string) (string, error) {
	if text, ok := f[path]; ok {
		return text, nil
	}
	return "", fs.ErrNotExist
}

func scannerOf(source string) *Scanner { return New([]string{"/p"}, files{"/p/a.c": source}.read) }

func isAPI(name string) bool { return strings.HasPrefix(name, "api_") }

func names(mentions []Mention) string {
	var found []string
	for _, m := range mentions {
		found = append(found, strings.TrimPrefix(m.Name, "api_"))
	}
	return strings.Join(found, " ")
}

func TestMentions(t *testing.T) {
	tests := []struct{ name, source, want string }{
		{"comments", "// api_a\n/* api_b\n api_c */ api_d", "d"},
		{"strings", `f("api_a \" api_b", '"', api_c, L'\'', api_d)`, "c d"},
		{"raw strings", "u8R\"x(api_a )\" \n#if 0\n)x\" api_b", "b"},
		{"digit separators", "1'000 + api_a + 0xf'f + 2api_b", "a"},
		{"a splice continues a comment", "// x \\\r\napi_a\r\napi_b", "b"},
		{"a splice joins a name", "api_\\\nab", "ab"},
		{"byte order mark", "\ufeff#if 0\napi_a\n#endif\napi_b", "b"},
		{"lone apostrophe", "#error don't\napi_a", "a"},
		{"macro body but not name or parameter", "#define api_a(api_b) api_c(api_b)\n", "c"},
		{"renamed by a macro", "#define api_a other\napi_a()", ""},
		{"macro that calls its namesake", "#define api_a(x) api_a(x, 0)\napi_a(1)", "a"},
		{"perhaps renamed", "#ifdef __X\n#define api_a other\n#endif\napi_a()", "a"},
		{"header name", "#include <api_a/*.h>\napi_b", "b"},
		{"elif chain", "#if 0\napi_a\n#elif 1\napi_b\n#elif 1\napi_c\n#else\napi_d\n#endif", "b"},
		{"unknown then true", "#if __X\napi_a\n#elif 1\napi_b\n#else\napi_c\n#endif", "a b"},
		{"nested in a dead branch", "#if 0\n#if 1\napi_a\n#else\napi_b\n#endif\n#endif", ""},
		{"undef", "#define A\n#undef A\n#ifdef A\napi_a\n#elifndef A\napi_b\n#endif", "b"},
		{"perhaps defined", "#ifdef __X\n#define A\n#endif\n#ifdef A\napi_a\n#else\napi_b\n#endif", "a b"},
		{"reserved guard", "#ifndef _A_H\n#define _A_H\n#define A\n#ifndef A\napi_a\n#endif\n#endif", ""},
		{"stray directives", "#endif\n#else\n#\n#define\n#include\n#if\napi_a", "a"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got := names(scannerOf(test.source).Mentions([]Unit{{Source: "/p/a.c"}}, isAPI)); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestConditions(t *testing.T) {
	unit := Unit{Source: "/p/a.c", Defines: []string{"ON", "OFF=0", "V=3", "SUM=1+2", "LOOP=LOOP", "F(x)=x"}}
	for want, conditions := range map[string][]string{
		"then": {
			"ON", "defined OFF", "!defined(UNSEEN)", "V >= 3 && V != 4", "SUM * 2 == 5", "__X || ON", "0x10UL >> 4",
			"-1 < 0", "~0 == -1", "OFF ? 0 : 7 % 4", "(6 / 2 | 4) == 7", "true",
		},
		"else": {"OFF", "UNSEEN", "defined(_WIN32)", "_MSC_VER >= 1900", "defined(__APPLE__) && __X", "__X && OFF", "V <= 2"},
		"else then": {
			"defined(__GNUC__)", "VERSION > 2", "__has_include(<x.h>)", "F(1)", "1 / 0", "LOOP", "(1", "__X ? 1 : 0",
			strings.Repeat("(", 100_000),
		},
	} {
		for _, condition := range conditions {
			s := scannerOf("#if " + condition + "\napi_then\n#else\napi_else\n#endif\n")
			if got := names(s.Mentions([]Unit{unit}, isAPI)); got != want {
				t.Errorf("#if %.40s: scanned %q, want %q", condition, got, want)
			}
		}
	}
}

func TestIncludes(t *testing.T) {
	tree := files{
		"/p/src/a.c":    "#include \"near.h\"\n#include <far.h>\n#include <sdk.h>\n#define H \"x.h\"\n#include H\n#define TWO\n#include H\n",
		"/p/src/b.c":    "#ifdef B\n/*\n*/ x \\\r\n api_b api_near\n#endif",
		"/p/src/near.h": "#pragma once\n#include \"../inc/far.h\"\napi_near",
		"/p/inc/near.h": "api_shadowed",
		"/p/inc/far.h":  "#include \"../src/near.h\"\napi_far",
		"/p/src/x.h":    "#ifdef TWO\napi_twice\n#endif",
		"/p-sdk/sdk.h":  "api_sdk",
	}
	var mu sync.Mutex
	reads := map[string]int{}
	s := New([]string{"/p"}, func(path string) (string, error) {
		mu.Lock()
		defer mu.Unlock()
		if reads[path]++; reads[path] > 1 || !strings.HasPrefix(path, "/p/") {
			t.Errorf("read %s, time %d", path, reads[path])
		}
		return tree.read(path)
	})
	units := []Unit{
		{Source: "/p/src/a.c", IncludeDirs: []string{"/p-sdk", "/p/inc"}},
		{Source: "/p/src/generated.c"},
		{Source: "/p/src/b.c"},
		{Source: "/p/src/b.c", Defines: []string{"B"}},
	}
	want := []Mention{
		{"api_b", "/p/src/b.c", 4}, {"api_far", "/p/inc/far.h", 2}, {"api_near", "/p/src/near.h", 3}, {"api_twice", "/p/src/x.h", 2},
	}
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if got := s.Mentions(units, isAPI); !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
	group.Wait()
}

func TestMentionsConditionally(t *testing.T) {
	for source, want := range map[string]bool{
		"f();":                                                 false,
		"#if 1\nf();\n#endif":                                  true,
		"#if A\n// f\n#endif\nf();":                            false,
		"#if A\n#else\n#define G f\n#endif":                    true,
		"#ifndef H\n#define H\nf();\n#endif":                   false,
		"#if !defined(H)\n#define H\nf();\n#endif // H":        false,
		"#ifndef H\n#define H\n#ifdef A\nf();\n#endif\n#endif": true,
		"#ifndef H\n#define H\nf();\n#endif\nint x;":           true,
	} {
		if got := scannerOf(source).MentionsConditionally("/p/a.c", "f"); got != want {
			t.Errorf("%q: got %v, want %v", source, got, want)
		}
	}
}

func FuzzScanner(f *testing.F) {
	f.Add("#if defined(A) && B > 1\n#define C(x) R\"(x)\"\n#include \"a.c\"\n#endif\n")
	f.Add("namespace a { template <class T> void B<T>::operator()(int (*p)[2]) { } int (*q)(int) = 0; }")
	f.Fuzz(func(_ *testing.T, source string) {
		s := scannerOf(source)
		s.Mentions([]Unit{{Source: "/p/a.c"}}, isAPI)
		s.MentionsConditionally("/p/a.c", "f")
		s.LooksDefinedIn("/p/a.c", []string{"a", "*"})
	})
}
