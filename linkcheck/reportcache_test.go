package linkcheck_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"linkgraph/linkcheck"
	"linkgraph/linkcheck/internal/cache"
)

// check returns the first finding's rule, and whether any link was replayed to find it.
func (p *project) check(options linkcheck.Options) (rule string, replayed bool) {
	p.t.Helper()
	options.Progress = func(int, int, string) { replayed = true }
	report, err := linkcheck.Check(p.t.Context(), p.load(), options)
	if err != nil {
		p.t.Fatal(err)
	}
	if len(report.Findings) > 0 {
		rule = report.Findings[0].Rule
	}
	return rule, replayed
}

// warm checks until the clean result comes from the cache. Files that have only just changed delay that.
func (p *project) warm(options linkcheck.Options) {
	p.t.Helper()
	for range 500 {
		rule, replayed := p.check(options)
		if rule != "" {
			p.t.Fatalf("want a clean project, got %s", rule)
		}
		if !replayed {
			return
		}
	}
	p.t.Fatal("the result is never kept")
}

func (p *project) finds(want, after string) {
	p.t.Helper()
	if got, _ := p.check(linkcheck.Options{}); got != want {
		p.t.Errorf("after %s: got %q, want %q", after, got, want)
	}
}

func TestAKeptResultNeverOutlivesItsEvidence(t *testing.T) {
	listfile := preamble + `add_library(core STATIC core.c)
add_executable(app app.c)
target_link_directories(app PRIVATE first second)
target_link_libraries(app PRIVATE core sdk)
`
	p := newProject(t, map[string]string{
		"setup.sh": "mkdir first second; cc -shared -fPIC sdk.c -o second/libsdk.so; cc -shared -fPIC old.c -o old.so",
		"sdk.c":    function("sdk"), "old.c": function("old"), "core.c": function("core"), "app.c": function("main", "core", "sdk"),
		"CMakeLists.txt": listfile,
	})
	var own linkcheck.Options
	p.compile()

	p.warm(own)
	p.must("cp", "old.so", "first/libsdk.so")
	p.finds("wrong-copy", "a file appeared earlier on the search path")
	if err := os.Remove(filepath.Join(p.source, "first/libsdk.so")); err != nil {
		t.Fatal(err)
	}

	p.warm(own)
	p.write("core.c", function("renamed"))
	p.compile()
	p.finds("undefined-symbol", "a rebuild")
	p.write("core.c", function("core"))
	p.compile()

	p.warm(own)
	p.write("CMakeLists.txt", listfile+"target_link_options(app PRIVATE -fuse-ld=lld LINKER:--copy-dt-needed-entries)\n")
	p.finds("rejected-option", "an edit")

	gnu := linkcheck.Options{Linker: "bfd"}
	p.warm(gnu)
	p.finds("rejected-option", "a change of linker")
}

// Each edit leaves the link that it breaks with the same command and the same objects of its own.
func TestAKeptLinkNeverOutlivesItsInputs(t *testing.T) {
	files := map[string]string{
		"base.c": function("base"), "util.c": function("util"), "net.c": function("net", "base"), "app.c": function("main", "net", "util"),
		"CMakeLists.txt": preamble + `add_library(base SHARED base.c)
add_library(util STATIC util.c)
add_library(net SHARED net.c)
target_link_libraries(net PRIVATE base)
add_executable(app app.c)
target_link_libraries(app PRIVATE net util)
`,
	}
	p := newProject(t, files)
	save := func(name, text string) {
		p.write(name, text)
		p.compile()
		time.Sleep(2 * cache.Tick) // nothing is kept that rests on a newer file
	}
	save("app.c", files["app.c"])
	p.finds("", "the first build")
	for _, edit := range []struct{ what, file, text, rule string }{
		{"a rename two libraries down", "base.c", function("renamed"), "undefined-symbol"},
		{"a rename in an archive", "util.c", function("renamed"), "undefined-symbol"},
		{"a new call in an archive", "util.c", function("util", "base"), "missing-edge"},
		{"a hidden definition", "net.c", "#pragma GCC visibility push(hidden)\n" + files["net.c"], "hidden-symbol"},
		{"a second definition", "util.c", files["util.c"] + function("main"), "duplicate-symbol"},
	} {
		save(edit.file, files[edit.file])
		p.finds("", "undoing the last edit")
		save(edit.file, edit.text)
		p.finds(edit.rule, edit.what)
		p.write(edit.file, files[edit.file])
	}
}
