package load_test

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/rules/load"
	"linkgraph/linkcheck/testdata/loadtest"
)

type files = []loadtest.File

// host knows every file by its name, and has no fix.
type host struct{ fs loadtest.FS }

func (host) Display(path string) string           { return path }
func (host) Argument(path string) string          { return path }
func (host) Name(object *loader.Object) string    { return path.Base(object.Path) }
func (host) Fix(*load.Diagnostic, loader.Failure) {}

func (h host) Copies(name string, _ *loader.Object) (copies []load.Copy) {
	for _, file := range slices.Sorted(maps.Keys(h.fs)) {
		if module, ok := h.fs[file].(*objfile.Module); ok && module.SONAME == name {
			copies = append(copies, load.Copy{Path: file, Module: module})
		}
	}
	return copies
}

// describe starts /bin/app, and returns what a rule says of the failures that it recognises.
func describe(t *testing.T, rule *load.Rule, layout files) string {
	t.Helper()
	h := host{loadtest.New(layout...)}
	process, err := loader.New(h.fs, loader.Options{}).Load("/bin/app")
	if err != nil {
		t.Fatal(err)
	}
	var d load.Diagnostic
	for _, f := range process.Failures(loader.HostLibraries{"libvendor.*"}) {
		if rule.Cause(h, f) != "" {
			rule.Describe(&d, h, f)
		}
	}
	return strings.Join(slices.Concat([]string{d.Reason}, d.Notes(), d.Advice.Names), "\n")
}

func TestRules(t *testing.T) {
	app := func(needs, uses string) loadtest.File {
		return loadtest.File{Path: "/bin/app", Needs: needs, Uses: uses, RunPath: "/first /stubs /second"}
	}
	lib := func(path, defines string) loadtest.File { return loadtest.File{Path: path, Defines: defines} }
	asan, instrumented := lib("/first/libasan.so.8", ""), loadtest.File{Path: "/first/libx.so", Needs: "libasan.so.8", RunPath: "/first"}
	for _, test := range []struct {
		rule            *load.Rule
		fails, nearMiss files
		want            []string
	}{
		{
			load.MissingInterpreter,
			files{{Path: "/bin/app", Interpreter: "/opt/ld.so"}},
			files{{Path: "/bin/app", Interpreter: "/opt/ld.so"}, lib("/opt/ld.so", "")},
			[]string{"its interpreter /opt/ld.so is missing"},
		},
		{
			load.MissingLibrary,
			files{app("libx.so", ""), {Path: "/first/libx.so", Needs: "liby.so"}, lib("/first/liby.so", "")},
			files{app("libx.so libcuda.so.1", ""), {Path: "/first/libx.so", Needs: "liby.so", RunPath: "$ORIGIN"}, lib("/first/liby.so", "")},
			[]string{"liby.so is not found\nlibx.so needs it. The loader tries"},
		},
		{
			load.UnusableLibrary,
			files{app("libx.so", ""), {Path: "/first/libx.so", Text: "libx.so.1"}, lib("/second/libx.so", "")},
			files{app("libx.so", ""), {Path: "/second/libx.so", Text: "libx.so.1"}, lib("/first/libx.so", "")},
			[]string{"the loader cannot use libx.so", "ln -sf -- libx.so.1 /first/libx.so"},
		},
		{
			load.HostDriver,
			files{app("libvendor.so.1", "")},
			files{app("libother.so.1", "")},
			[]string{"libvendor.so.1 must come from the machine that runs it"},
		},
		{
			load.MissingVersion,
			files{app("libx.so", "f@V2 g@V3"), lib("/first/libx.so", "f@V1")},
			files{app("libx.so", "f@V2 g@V2"), lib("/first/libx.so", "f@V2")},
			[]string{"libx.so lacks version V2 and V3\napp uses f and g.\nThe loader takes /first/libx.so (RUNPATH of app)."},
		},
		{
			load.WrongCopy,
			files{app("libx.so", "f"), lib("/first/libx.so", ""), lib("/second/libx.so", "f")},
			files{app("libx.so", "f"), lib("/first/libx.so", ""), lib("/second/libx.so", "g")},
			[]string{"it gets the wrong copy of libx.so", "/second/libx.so has what that copy lacks."},
		},
		{
			load.StubLoaded,
			files{app("libx.so", ""), lib("/stubs/libx.so", ""), lib("/second/libx.so", "")},
			files{app("libx.so", ""), lib("/stubs/libx.so", ""), lib("/first/libx.so", "")},
			[]string{"it loads a stub of libx.so"},
		},
		{
			load.SanitizerOrder,
			files{app("libx.so", ""), instrumented, asan},
			files{app("libasan.so.8 libx.so", ""), instrumented, asan},
			[]string{"libasan.so.8 is not the first library loaded\nlibx.so needs it."},
		},
		{
			load.Underlinked,
			files{app("libx.so", ""), {Path: "/first/libx.so", Uses: "_Z1fi"}},
			// A missing version accounts for its symbols.
			files{app("libx.so", "f@V2"), lib("/first/libx.so", "f@V1")},
			[]string{"f(int) is undefined\nlibx.so uses f(int)."},
		},
	} {
		t.Run(test.rule.Audit.Name, func(t *testing.T) {
			got := describe(t, test.rule, test.fails)
			for _, want := range test.want {
				if !strings.Contains(got, want) {
					t.Errorf("got %q, want it to hold %q", got, want)
				}
			}
			if got := describe(t, test.rule, test.nearMiss); got != "" {
				t.Errorf("the near miss gives %q", got)
			}
		})
	}
}
