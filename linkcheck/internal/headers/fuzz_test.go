package headers

import (
	"slices"
	"testing"

	"linkgraph/graph/build"
)

func FuzzCompilerOutput(f *testing.F) {
	f.Add("# 1 \"a.h\" 1\nextern \"C\" { int open(const char *, int = 1) __attribute__((x)); extern int level[2]; }\n# 9 \"b.h\" 2\n")
	f.Add("# 1 \"a.h\" 1\nnamespace n { class C : B { public: C(); ~C(); int operator()(int) const; static int s; void f() { g(); } }; }\n")
	f.Add("a.o: a\\ b.h \\\n c$$.h\n")
	f.Fuzz(func(t *testing.T, text string) {
		r := &Reading{Calls: map[string]Place{}, Unread: map[string]string{}, rootOf: map[string]string{}}
		r.Own = func(string) bool { return true }
		r.follow(text)
		probes(r.Declarations)
		if slices.ContainsFunc(r.Declarations, func(d *Declaration) bool { return d.Name == "" }) || slices.Contains(build.ParseDepfile(text), "") {
			t.Fatal("a declaration or a prerequisite has no name")
		}
	})
}
