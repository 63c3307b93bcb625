package link

import "testing"

func TestFirstMentions(t *testing.T) {
	for _, test := range []struct {
		text         string
		role         role
		line, column int
	}{
		{"int f(void);\n// f()\nint g(void) { puts(\"f\"); return f(); }", use, 3, 33},
		{"\ufeff#include <f.h>\r\nvoid g(void) {\r\n  int f(void);\r\n  /* é */ f();\r\n}", use, 4, 12},
		{"extern \"C\" {\nint f();\n}\nnamespace n {\nstruct s { int f(); };\nint (*p)() = f;\n}", use, 6, 14},
		{"#define OPEN \\\n  {\nint f(int);\nint (*table[])(int) = { f };", use, 4, 25},
		{"int f(void);", use, 0, 0},
		{"#define CALL f()\n", anyRole, 1, 14},
		{"int f(void);\nint g(int f) { return f; }\nint\nf(void) { return 0; }", definition, 4, 1},
		{"extern int f;\nint g = f;\nint f;", definition, 3, 5},
	} {
		if at := firstMentions("a.c", test.text)[mention{"f", test.role}]; at.Line != test.line || at.Column != test.column {
			t.Errorf("%q: got %d:%d, want %d:%d", test.text, at.Line, at.Column, test.line, test.column)
		}
	}
}
