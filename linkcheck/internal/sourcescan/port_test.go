package sourcescan

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"linkgraph/linkcheck/internal/ternary"
)

func readPort(text string, port Port) *Reading {
	port.Source = "/src/a.cpp"
	return New([]string{"/src"}, func(path string) (string, error) {
		if path != port.Source {
			return "", fs.ErrNotExist
		}
		return text, nil
	}).Read(port)
}

var forWindows = Port{Unit: Unit{Defines: []string{"_WIN32"}}, Perhaps: []string{"HAVE_X"}, Undefined: []string{"__linux__"}}

func TestMarksOfDeclarations(t *testing.T) {
	const api = "#ifdef _WIN32\n#define API __declspec(dllexport)\n#else\n#define API\n#endif\n"
	// want has a digit for export, import and definition: 0 is no, 1 maybe, 2 yes.
	for _, c := range []struct{ text, name, want string }{
		{api + "API int f(void); int f(void) { return 0; }", "f", "202"},
		{api + "API int f(void); int g(void) { return 0; }", "g", "002"},
		{"#ifdef __linux__\n#define API __declspec(dllexport)\n#else\n#define API\n#endif\nAPI int f(void);", "f", "000"},
		{"#define PUBLIC(type) __declspec(dllexport) type __stdcall\nPUBLIC(char *) f(int a);", "f", "200"},
		{"#define A_API __declspec(dllimport)\n#define OF(x) x##_API\nOF(A) extern int v;", "v", "020"},
		{"#define OF(args) args\n#define f z_f\n__attribute__((dllexport)) int f OF((int a));", "z_f", "200"},
		{"#define CALL DECLARE\n#define DECLARE(n, ...) __declspec(dllexport) int n(__VA_ARGS__)\nCALL(f, int a, int b);", "f", "200"},
		{"#ifdef HAVE_X\n#define M __declspec(dllexport)\n#else\n#define M\n#endif\nM int f();", "f", "100"},
		{"#ifndef HAVE_X\n#define M\n#else\n#define M __declspec(dllexport)\n#endif\nM int f();", "f", "100"},
		{"#define M Q_DECL_EXPORT\nM int f();", "f", "110"},
		{"#ifdef _WIN32\n__declspec(dllexport)\n#endif\nint f() {}", "f", "202"},
		{api + "namespace n { class API C { public: C(); void f(); static int v; }; } void n::C::f() {}", "n::C::f", "202"},
		{api + "class API C { struct D { void f(); }; };", "C::D::f", "000"},
		{api + "class API C { friend void f(); };", "f", "000"},
		{api + "struct API C { virtual ~C(); };", "C::C", "200"},
		{api + "struct API C { bool operator==(C &); };", "C::operator==", "200"},
		{api + "struct API A { void f(); }; struct B { void f(); };", "B::f", "000"},
		{api + "template <class T> struct C { void f(); }; template struct API C<int>;", "C<int>::f", "200"},
		{api + `namespace n { extern "C" { API int f(); } }`, "f", "200"},
		{api + "namespace n { API int f(); } int f();", "f", "000"},
		{api + "API extern void (*hook)(int); void (*hook)(int) = 0;", "hook", "202"},
		{"#ifdef HAVE_X\nint f(int a) {\n#else\nint f(void) {\n#endif\n}\nint g() {}", "g", "002"},
		{"#define f f\n#define A B\n#define B A\nA int f();", "f", "000"},
	} {
		d, found := readPort(c.text, forWindows).Declared(strings.Split(c.name, "::"))
		if got := fmt.Sprintf("%d%d%d", d.Export, d.Import, d.Defined); got != c.want || !found {
			t.Errorf("%s is %s (found: %t), want %s, in\n%s", c.name, got, found, c.want, c.text)
		}
	}
}

func TestUsesFollowThePlatform(t *testing.T) {
	r := readPort(`int declared(void); int (*p)(void) = pointed;
#ifdef _WIN32
#define renamed other
#endif
int f(void) {
#ifdef __linux__
	elsewhere();
#elif defined HAVE_X
	probed();
#endif
	return renamed();
}`, forWindows)
	for name, want := range map[string]truth{"declared": no, "pointed": yes, "elsewhere": no, "probed": maybe, "renamed": no, "other": yes} {
		if got := r.Uses(name); got != want {
			t.Errorf("the use of %s is %d, want %d", name, got, want)
		}
	}
}

func TestOnlyADefinitionExports(t *testing.T) {
	const declared = "__declspec(dllexport) int f(void); int g(void) { return f(); }"
	if readPort(declared, forWindows).Exports != no || readPort(declared+" int f(void) {}", forWindows).Exports != yes {
		t.Error("a mark must count just where its function is defined")
	}
}

func TestReadingGoesOnAfterAMacroBomb(t *testing.T) {
	bomb := "#define M0 x x\n"
	for i := range 40 {
		bomb += fmt.Sprintf("#define M%d M%d M%[2]d\n", i+1, i)
	}
	reading := readPort(bomb+"M40;\n#define LATER __declspec(dllexport)\nLATER int f(void);", forWindows)
	if got, found := reading.Declared([]string{"f"}); !found || got.Export != ternary.Yes {
		t.Errorf("got %+v", got)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("#define A(x, ...) x##x #x __VA_ARGS__\n#if HAVE_X\nclass A(b, c) {\n#else\n};\n#endif\n")
	f.Add("#define M0 x x\n#define M1 M0 M0\nM1 __declspec(dllexport) int a(void) { b(); }")
	f.Fuzz(func(_ *testing.T, text string) { readPort(text, forWindows).Declared([]string{"a", "b"}) })
}
