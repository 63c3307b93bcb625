package compiler

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"linkgraph/graph/build"
)

func parse(t *testing.T, line string) *Command {
	t.Helper()
	launcher, args, _ := strings.Cut(line, "| ")
	source := "/src/a.cpp"
	c, err := Parse(&build.Command{Dir: "/b", Launcher: strings.Fields(launcher), Args: strings.Fields(args + " -o a.o -c ../src/a.cpp")}, &build.Unit{Source: source, Language: "CXX"})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestArguments(t *testing.T) {
	for line, want := range map[string]string{
		"| c++ -O2 -g -MD -MT a.o -MF a.o.d -Iinc -D A=1":                                    "c++ -O2 -I/b/inc -D A=1",
		"ccache | c++ -g -gsplit-dwarf -fdiagnostics-color=always":                           "ccache c++ -g",
		"| c++ -Xclang -include-pch -Xclang p.pch -Xclang -include -Xclang /p.h":             "c++ -Xclang -include -Xclang /p.h",
		"| nvcc -gencode arch=x --keep -Xcompiler=-fPIC,-save-temps -isystem=/cuda -x cu":    "nvcc -gencode arch=x -Xcompiler -fPIC -isystem=/cuda -x cu",
		"| c++ -fmodules-ts -fmodule-mapper=a.modmap -fdeps-format=p1689r5 -x c++":           "c++ -x c++",
		"cmake -E __run_co_compile --launcher=env;A=1 --tidy=clang-tidy -- | c++ --coverage": "env A=1 c++ --coverage",
		"| c++ -include cstdint -save-stats":                                                 "c++ -include cstdint",
		"ctest --launch --target-name a -- | c++":                                            "c++",
	} {
		c := parse(t, line)
		args, _, err := Job{Command: c}.arguments(t.TempDir())
		if got := strings.Join(slices.Concat(c.launcher, []string{c.driver}, args), " "); got != want || err != nil {
			t.Errorf("%s\n got %s, %v\nwant %s", line, got, err, want)
		}
	}
}

func TestCompare(t *testing.T) {
	const before = "| c++ -O2 -Wall -g -DA=1 -DB -I/x -I/y"
	for after, want := range map[string]string{
		"ccache | c++ -O2 -Wextra -DB -DA=1 -I /x -I/y": "{[] []} true",
		"| c++ -O2 -DA=2 -DC -I/x -I/z -I/y":            "{[A B C] [/z]} true",
		"| c++ -O2 -DA=1 -DB -UB -I/x -isystem /y":      "{[B] [/y /y]} true",
		"| c++ -O2 -DA=1 -DB -I/y -I/x":                 "{[] [/x /y /y /x]} true",
		"| c++ -O2 -Wall -Werror -DA=1 -DB -I/x -I/y":   "{[] []} false",
		"| c++ -O2 -Wno-narrowing -DA=1 -DB -I/x -I/y":  "{[] []} false",
		"| c++ -O3 -DA=1 -DB -I/x -I/y":                 "{[] []} false",
		"| c++ -O2 -DA=1 -DB -I/x -I/y -include /c.h":   "{[] []} false",
		"wrap | c++ -O2 -DA=1 -DB -I/x -I/y":            "{[] []} false",
	} {
		if got := fmt.Sprintln(Compare(parse(t, before), parse(t, after))); got != want+"\n" {
			t.Errorf("%s: got %s, want %s", after, got, want)
		}
	}
}

func TestSqueeze(t *testing.T) {
	for _, test := range []struct {
		a, b string
		same bool
	}{
		{"int  f( void ) ;\n\n", "int f(void);", true},
		{"a + +b", "a ++b", false},
		{`s = "a  b";`, `s = "a b";`, false},
		{`c = '"'; f( x )`, `c = '"';f(x)`, true},
		{"#pragma weak a\nb;", "#pragma weak a b;", false},
	} {
		if a, b := Squeeze([]byte(test.a), false), Squeeze([]byte(test.b), false); bytes.Equal(a, b) != test.same {
			t.Errorf("%q and %q give %q and %q", test.a, test.b, a, b)
		}
	}
}

func TestStripComments(t *testing.T) {
	for text, want := range map[string]string{
		"a // b\nc /* d\n */ e":          "a  \nc  \v e",
		"s = \"/*\"; A; t = \"*/\";":     "s = \"/*\"; A; t = \"*/\";",
		"R\"x(\" /* )x\"; A; /* b */":    "R\"x(\" /* )x\"; A;  ",
		"n = 1'000; A; // b\nWI\\\r\nTH": "n = 1'000; A; // b\nWITH",
		"\ufeffa \ufeff":                 "a \ufeff",
		"a /* never closed":              "a /* never closed",
	} {
		if got := StripComments(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestFindIncludes(t *testing.T) {
	found := FindIncludes("\ufeff#include <a.h>\r\n # include_next \"b/c.h\"\n#if __has_include (<d>)\n#include NAME\n#define __has_include(x) 0\n")
	if got := fmt.Sprint(found); got != "{[a.h b/c.h d] [d] true false}" {
		t.Error(got)
	}
}

func TestFirstError(t *testing.T) {
	for said, want := range map[string]string{
		"In file included from a.cpp:1:\n../src/a b.h:3:10: fatal error: x/y.h: No such file or directory\n": "{/src/a b.h 3 10 x/y.h: No such file or directory x/y.h}",
		"/a.cpp:1:2: warning: w\n/a.cpp:4:10: fatal error: 'y.h' file not found\n":                           "{/a.cpp 4 10 'y.h' file not found y.h}",
		"/k.cu(7): error: identifier \"x\" is undefined\n":                                                   "{/k.cu 7 0 identifier \"x\" is undefined }",
		"/a.s: Assembler messages:\n/a.s:2: Error: no such instruction\n":                                    "{/a.s 2 0 no such instruction }",
		"c++: error: unrecognized command-line option '-fnope'\n":                                            "{ 0 0 unrecognized command-line option '-fnope' }",
		"/a.cpp:9:1: fatal error: error writing to /tmp/x.s: No space left on device\n":                      "",
		"c++: fatal error: Killed signal terminated program cc1plus\n":                                       "",
		"ccache: error: Could not find compiler \"c++\" in PATH\n":                                           "",
	} {
		got := ""
		if e, ok := errors.AsType[*Error](firstError(Job{Command: parse(t, "| c++")}, said, errors.New("exit status 1"))); ok {
			got = fmt.Sprint(*e)
		}
		if got != want {
			t.Errorf("%q gives %s, want %s", said, got, want)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("#include <a.h> /* b */\nR\"x(c)x\" '\\'' // d\n__attribute__((visibility(\"default\"))) .incbin \"e\"")
	f.Fuzz(func(t *testing.T, text string) {
		FindIncludes(StripComments(text))
		AssemblerInputs([]byte(text))
		if squeezed := Squeeze([]byte(text), false); len(dropVisibility(squeezed, "")) > len(text) {
			t.Errorf("%q grew", text)
		}
	})
}
