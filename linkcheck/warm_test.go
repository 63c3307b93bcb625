package linkcheck_test

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"linkgraph/linkcheck"
)

// agrees requires the same report with the cache as without, and returns whether it is clean.
func (p *project) agrees() bool {
	p.t.Helper()
	var reports []*linkcheck.Report
	for _, cache := range []string{os.Getenv("XDG_CACHE_HOME"), p.t.TempDir()} {
		p.t.Setenv("XDG_CACHE_HOME", cache)
		report, err := linkcheck.Check(p.t.Context(), p.load(), linkcheck.Options{})
		if err != nil {
			p.t.Fatal(err)
		}
		reports = append(reports, report)
	}
	if !reflect.DeepEqual(reports[0], reports[1]) {
		p.t.Errorf("warm: %+v\ncold: %+v", reports[0], reports[1])
	}
	return len(reports[1].Findings) == 0
}

func TestWarmAgreesWithCold(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	base := newSerialProject(t, map[string]string{
		"setup.sh": `mkdir good bad twin tools
cc -shared -fPIC dep.c -o good/libdep.so
cc -shared -fPIC old.c -o bad/libdep.so
cc -shared -fPIC sdk.c -o good/libsdk.so -Wl,-soname,libsdk.so,-rpath,'$ORIGIN' -Lgood -ldep
cc -shared -fPIC old.c -o bad/libsdk.so -Wl,-soname,libsdk.so
cc -c aid.c old.c; ar rc good/libaid.a aid.o; ar rc bad/libaid.a old.o
ln good/libsdk.so bad/libdep.so twin
ln -s good current
install gold.sh tools/ld`,
		"gold.sh": "#!/bin/sh\nexec ld.gold \"$@\"\n",
		"sdk.c":   function("sdk", "dep"), "dep.c": function("dep"), "old.c": function("old"), "aid.c": function("aid"),
		"app.c": function("main", "sdk", "aid"),
		"CMakeLists.txt": preamble + `add_executable(app app.c)
target_link_libraries(app PRIVATE "${CMAKE_SOURCE_DIR}/current/libsdk.so" aid)
set_target_properties(app PROPERTIES LINK_FLAGS "-L$LINKGRAPH_TEST_SDK/absent")
add_executable(plain plain.c)
`,
		"plain.c": function("main"),
	})
	base.compile()
	in := func(name string) string { return filepath.Join(base.source, name) }
	t.Setenv("LIBRARY_PATH", in("later")+":"+in("good"))
	retarget := func(p *project, folder string) {
		p.must("ln", "-sfn", folder, "current")
		p.t.Cleanup(func() { base.must("ln", "-sfn", "good", "current") })
	}
	damage := func(p *project, spoil func([]byte) []byte) {
		entries, _ := filepath.Glob(os.Getenv("XDG_CACHE_HOME") + "/linkgraph/[0-9a-f]*")
		for _, path := range entries {
			if data, err := os.ReadFile(path); err != nil || os.WriteFile(path, spoil(data), 0o600) != nil {
				p.t.Fatal("cannot damage", path)
			}
		}
		if _, replayed := p.check(linkcheck.Options{}); !replayed {
			p.t.Error("a damaged entry was used")
		}
	}
	for _, test := range []struct {
		name   string
		clean  bool
		change func(*project)
	}{
		{"LD_LIBRARY_PATH", false, func(p *project) { p.t.Setenv("LD_LIBRARY_PATH", in("bad")) }},
		{"relative LD_LIBRARY_PATH", false, func(p *project) {
			p.t.Setenv("LD_LIBRARY_PATH", "../bad")
			p.t.Chdir(in("bad"))
		}},
		{"working directory", false, func(p *project) {
			p.t.Setenv("LD_LIBRARY_PATH", ".")
			p.warm(linkcheck.Options{})
			p.t.Chdir(in("bad"))
		}},
		{"LIBRARY_PATH", false, func(p *project) { p.t.Setenv("LIBRARY_PATH", in("bad")) }},
		{"a folder on LIBRARY_PATH appears", false, func(p *project) {
			p.must("cp", "-r", "bad", "later")
			p.t.Cleanup(func() { base.must("rm", "-r", "later") })
		}},
		{"LD_RUN_PATH", true, func(p *project) { p.t.Setenv("LD_RUN_PATH", in("bad")) }},
		{"LD_PRELOAD", true, func(p *project) { p.t.Setenv("LD_PRELOAD", "libabsent.so") }},
		{"PATH", true, func(p *project) { p.t.Setenv("PATH", in("tools")+":"+os.Getenv("PATH")) }},
		{"variable in a link command", false, func(p *project) { p.t.Setenv("LINKGRAPH_TEST_SDK", "/sdk") }},
		{"link to a folder", false, func(p *project) { retarget(p, "bad") }},
		{"link to a folder with the same file", false, func(p *project) { retarget(p, "twin") }},
		{"truncated entries", true, func(p *project) { damage(p, func(data []byte) []byte { return data[:len(data)/2] }) }},
		{"altered entries", true, func(p *project) {
			damage(p, func(data []byte) []byte { data[len(data)-9] ^= 1; return data })
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := &project{t: t, source: base.source, out: base.out}
			p.warm(linkcheck.Options{})
			test.change(p)
			if p.agrees() != test.clean {
				t.Errorf("want clean: %v", test.clean)
			}
		})
	}
}

func TestNothingIsKeptOfAWrapperScript(t *testing.T) {
	p := newProject(t, map[string]string{
		"setup.sh": "install cc.sh wrapper", "cc.sh": "#!/bin/sh\nexec cc \"$@\"\n", "app.c": function("main"),
		"CMakeLists.txt": "set(CMAKE_C_COMPILER \"${CMAKE_SOURCE_DIR}/wrapper\")\n" + preamble + "add_executable(app app.c)\n",
	})
	p.compile()
	for range 20 {
		if rule, replayed := p.check(linkcheck.Options{}); rule != "" || !replayed {
			t.Fatalf("got %q, replayed: %v", rule, replayed)
		}
	}
}

func TestAWrapperScriptIsAskedEveryTime(t *testing.T) {
	p := newSerialProject(t, map[string]string{
		"setup.sh": "install cc.sh wrapper", "cc.sh": "#!/bin/sh\nexec cc \"$@\" $LINKGRAPH_TEST_LIBS\n", "app.c": function("main"),
		"CMakeLists.txt": "set(CMAKE_C_COMPILER \"${CMAKE_SOURCE_DIR}/wrapper\")\n" + preamble + "add_executable(app app.c)\n",
	})
	p.compile()
	p.finds("", "compiling")
	t.Setenv("LINKGRAPH_TEST_LIBS", "-labsent")
	p.finds("library-not-found", "a change to a variable that the script reads")
}
