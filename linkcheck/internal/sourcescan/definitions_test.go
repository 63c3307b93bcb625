package sourcescan

import (
	"strings"
	"testing"
)

func TestLooksDefinedIn(t *testing.T) {
	tests := []struct {
		name, source string
		line         int // 0 if not defined
	}{
		{"f", "int f(void);\nint\nf(void)\n{ return 0; }", 3},
		{"f", "int f(void);", 0},
		{"f", "int f(void) __attribute__((pure)) NOTHROW;", 0},
		{"f", "int g() { if (f()) { f(); } int f; }", 0},
		{"f", "int x = f(1);", 0},
		{"f", "auto x = [] { return f(); };", 0},
		{"f", "API(int) f(struct a *p) noexcept { }", 1},
		{"f", "struct a *f(void) { }", 1},
		{"f", "#if 0\nvoid f() {}\n#endif", 0},
		{"f", "#ifdef _WIN32\nvoid g(int) {\n#else\nvoid g() {\n#endif\n}\nvoid f() {}", 7},
		{"f", "namespace n { void f() {} }", 0},
		{"f", "namespace n { extern \"C\" { void f() {} } }", 1},
		{"f", "void C::f() {}", 0},
		{"v", "int v;", 1},
		{"v", "extern int v;", 0},
		{"v", "extern const int v = 1;", 1},
		{"v", "int a = 1,\n v[2] = {1, 2};", 2},
		{"v", "std::map<int, int> v{{1, 2}};", 1},
		{"v", "std::string v(\"x\");", 1},
		{"v", "void (*v)(int);", 1},
		{"v", "struct v;\ntypedef int v;\nvoid g(int v);\nenum { v };", 0},
		{"n::C::m", "namespace n {\nstd::vector<int> C::m() const { }\n}", 2},
		{"n::C::m", "void n::C::m() { }", 1},
		{"n::C::m", "using namespace n;\nvoid C::m() { }", 2},
		{"n::C::m", "void C::m() { }", 0},
		{"n::C::m", "namespace n { class C { void m(); }; }", 0},
		{"n::C::m", "namespace n { class API C final : public B<int> { public:\nvoid m() { } }; }", 2},
		{"n::f", "using namespace n;\nvoid f() { }", 0},
		{"a::b::f", "namespace a::b { void f() { } }", 1},
		{"n::v1::f", "namespace n {\nN_NAMESPACE_BEGIN\nvoid f() { }\nN_NAMESPACE_END\n}", 3},
		{"C<int>::m", "template <class T> T C<T>::m() { }", 1},
		{"C::C", "C::C() : a(1), b{2}, c{3} { }", 1},
		{"a", "C::C() : a(1), b{2}, c{3} { }", 0},
		{"C::~C", "C::C() { }\nC::~C() = default;", 2},
		{"C::operator==", "bool C::operator==(const C &) const { }", 1},
		{"C::operator()", "void C::operator()(int) { }", 1},
		{"C::count", "struct C { static int count; };\nint C::count = 0;", 2},
		{"n::C::*", "namespace n {\nvoid D::m() { }\nvoid C::k() { }\n}", 3},
		{"n::C::*", "namespace n { struct C { int x; virtual void k() = 0; }; C make() { } }", 0},
	}
	for _, test := range tests {
		line, ok := scannerOf(test.source).LooksDefinedIn("/p/a.c", strings.Split(test.name, "::"))
		if line != test.line || ok != (test.line > 0) {
			t.Errorf("%s in %q: got line %d, %v; want %d", test.name, test.source, line, ok, test.line)
		}
	}
}
