package linkcheck_test

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"linkgraph/cmakeparse"
	"linkgraph/linkcheck"
)

func (p *project) fix(tree *cmakeparse.Tree) *linkcheck.Patch {
	p.t.Helper()
	patch, err := linkcheck.Fix(p.t.Context(), tree, linkcheck.FixOptions{})
	if err != nil {
		p.t.Fatal(err)
	}
	return patch
}

func (p *project) fixAndWrite(tree *cmakeparse.Tree) *linkcheck.Patch {
	p.t.Helper()
	patch := p.fix(tree)
	if err := patch.Write(p.t.Context()); err != nil {
		p.t.Fatal(err)
	}
	return patch
}

func withMissingEdge(listfile string) map[string]string {
	return map[string]string{"CMakeLists.txt": listfile, "app.c": function("main", "core"), "core.c": function("core")}
}

const missingEdge = preamble + "add_library(core STATIC core.c)\nadd_executable(app app.c)\n"

// behindStub has app -> middle -> backend -PRIVATE-> a stub whose SONAME no file has.
func behindStub(soname, middleScope string) map[string]string {
	return map[string]string{
		"setup.sh": "mkdir sdk; cc -shared -fPIC stub.c -Wl,-soname," + soname + " -o sdk/libstub.so",
		"stub.c":   function("gpu_open"), "backend.c": function("backend", "gpu_open"),
		"middle.c": function("middle", "backend"), "app.c": function("main", "middle"),
		"CMakeLists.txt": preamble + `add_library(driver UNKNOWN IMPORTED)
set_target_properties(driver PROPERTIES IMPORTED_LOCATION "${CMAKE_SOURCE_DIR}/sdk/libstub.so")
add_library(backend SHARED backend.c)
target_link_libraries(backend PRIVATE driver)
add_library(middle SHARED middle.c)
target_link_libraries(middle ` + middleScope + ` backend)
add_executable(app app.c)
target_link_libraries(app PRIVATE middle)
`,
	}
}

func TestFixOpensEveryPrivateEdgeBeforeAnythingIsCompiled(t *testing.T) {
	p := newProject(t, behindStub("libcuda.so.1", "PRIVATE"))
	p.fixAndWrite(p.load())
	for _, want := range []string{
		"(backend PRIVATE driver)\ntarget_link_libraries(backend INTERFACE $<LINK_ONLY:driver>)\n",
		"(middle PRIVATE backend)\ntarget_link_libraries(middle INTERFACE $<LINK_ONLY:backend>)\n",
	} {
		if got := p.read("CMakeLists.txt"); !strings.Contains(got, want) {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
	p.must("ninja", "-C", p.out)
}

func TestFixRejectsTradingALinkErrorForAStartFailure(t *testing.T) {
	p := newProject(t, behindStub("libvendor.so.1", "PUBLIC"))
	tree := p.compile()
	report, err := linkcheck.Verify(t.Context(), tree, linkcheck.FixOptions{})
	if err != nil || len(report.Findings[0].Fixes) != 0 {
		t.Errorf("want no fix on offer, got %+v, %v", report, err)
	}
	patch := p.fix(tree)
	if len(patch.Files) != 0 || len(patch.Rejected) == 0 || !strings.Contains(patch.Rejected[0].Reason, "not start") {
		t.Errorf("files %v, rejected %v", patch.Files, patch.Rejected)
	}
}

func TestFixFollowsUpAStartFailureThatItCanMend(t *testing.T) {
	p := newProject(t, map[string]string{
		"setup.sh": `mkdir low high
cc -shared -fPIC low.c -Wl,-soname,liblow.so -o low/liblow.so
cc -shared -fPIC high.c -Wl,-soname,libhigh.so -Llow -llow -o high/libhigh.so`,
		"low.c": function("low"), "high.c": function("high", "low"), "core.c": function("core", "high"), "app.c": function("main", "core"),
		"CMakeLists.txt": preamble + `add_link_options(LINKER:--as-needed LINKER:--enable-new-dtags)
find_library(HIGH high PATHS high)
find_library(LOW low PATHS low)
add_library(core SHARED core.c)
target_link_libraries(core PRIVATE ${HIGH} ${LOW})
add_executable(app app.c)
target_link_libraries(app PRIVATE core)
`,
	})
	tree := p.compile()
	report, err := linkcheck.Verify(t.Context(), tree, linkcheck.FixOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if fix := report.Findings[0].Fixes[0]; !fix.Verified || len(fix.Edits) != 2 {
		t.Errorf("want one verified fix with both edits, got %+v", fix)
	}
	if patch := p.fixAndWrite(tree); len(patch.Steps) != 2 || strings.Contains(p.read("CMakeLists.txt"), p.source) {
		t.Errorf("steps %q gave\n%s", patch.Steps, p.read("CMakeLists.txt"))
	}
	p.buildAndRun()
}

func TestFixMendsEverythingInOneRunAndThenChangesNothing(t *testing.T) {
	p := newProject(t, map[string]string{
		"CMakeLists.txt": preamble + `add_subdirectory(sub)
add_library(wrap SHARED wrap.c)
target_link_libraries(wrap PRIVATE data)
add_executable(app app.c)
target_link_libraries(app PRIVATE wrap)
`,
		"sub/CMakeLists.txt": "add_library(data STATIC data.c)\nadd_library(extra STATIC extra.c)\n",
		"sub/data.c":         "int level;\nint data(int n) { return level + n; }\n", "sub/extra.c": function("extra"),
		"wrap.c": function("wrap", "data"), "app.c": function("main", "wrap", "extra"),
	})
	if patch := p.fixAndWrite(p.compile()); len(patch.Files) != 2 || len(patch.After.Findings) != 0 {
		t.Fatalf("files %v, left %v", patch.Files, patch.After.Findings)
	}
	if again := p.fix(p.load()); len(again.Files) != 0 {
		t.Errorf("a second run changes %v", again.Files)
	}
	p.buildAndRun()
}

func TestFixMovesAnItemThatAVariableHolds(t *testing.T) {
	p := newProject(t, map[string]string{
		"CMakeLists.txt": preamble + `add_library(bus SHARED bus.c)
set(EXPORTS "-Wl,--version-script=../bus.map")
target_link_libraries(bus PUBLIC m ${EXPORTS})
add_library(core SHARED core.c)
target_link_libraries(core PUBLIC bus)
add_executable(app app.c)
target_link_libraries(app PRIVATE core)
`,
		"bus.map": "{ global: bus; local: *; };", "bus.c": function("bus"), "core.c": function("core", "bus"), "app.c": function("main", "core"),
	})
	p.fixAndWrite(p.compile())
	if got := p.read("CMakeLists.txt"); !strings.Contains(got, "(bus PUBLIC m PRIVATE ${EXPORTS})") {
		t.Errorf("got\n%s", got)
	}
	p.buildAndRun()
}

func TestFixKeepsEveryOtherByteAndItsDiffApplies(t *testing.T) {
	before := "\ufeffCMAKE_MINIMUM_REQUIRED(VERSION 3.16)\r\nPROJECT(p C) # Zoë 𝄞\r\n#[=[ caf\xe9\r\nADD_EXECUTABLE(app) ]=]\r\n" +
		"ADD_LIBRARY(core STATIC core.c)\r\nIF(UNIX)\r\n\tADD_EXECUTABLE(app app.c) # é\r\nENDIF()"
	want := strings.Replace(before, "# é\r\n", "# é\r\n\tTARGET_LINK_LIBRARIES(app PRIVATE core)\r\n", 1)
	p := newProject(t, withMissingEdge(before))
	diff, err := p.fix(p.compile()).Diff()
	if err != nil {
		t.Fatal(err)
	}
	p.write("fix.diff", diff)
	p.must("git", "apply", "fix.diff")
	if got := p.read("CMakeLists.txt"); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestPreviewChangesNoFile(t *testing.T) {
	// The project writes into its own sources and build tree, and would write other bytes from a copy.
	p := newProject(t, withMissingEdge(missingEdge+`file(WRITE "${CMAKE_SOURCE_DIR}/where.txt" "${CMAKE_BINARY_DIR}")
file(WRITE "${CMAKE_BINARY_DIR}/where.txt" "${CMAKE_SOURCE_DIR}")
`))
	tree := p.compile()
	before := p.snapshot()
	if patch := p.fix(tree); len(patch.Files) != 1 {
		t.Fatalf("rejected: %v", patch.Rejected)
	}
	if !maps.Equal(before, p.snapshot()) {
		t.Error("the preview changed a file")
	}
}

func TestWriteIsAllOrNothing(t *testing.T) {
	p := newProject(t, withMissingEdge(missingEdge))
	listfile := filepath.Join(p.source, "CMakeLists.txt")
	patch := p.fix(p.compile())
	untouched := func(when string, write func() error) {
		before := p.snapshot()
		if err := write(); err == nil || !maps.Equal(before, p.snapshot()) {
			t.Errorf("%s: error %v, or a file changed", when, err)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	untouched("after Ctrl-C", func() error { return patch.Write(cancelled) })

	both := *patch
	both.Files = append(both.Files[:1:1], linkcheck.FileChange{Path: filepath.Join(p.source, "app.c"), Before: "other text", After: "x"})
	untouched("when the second file has changed", func() error { return both.Write(t.Context()) })

	if err := os.Chmod(listfile, 0o751); err != nil {
		t.Fatal(err)
	}
	if err := patch.Write(t.Context()); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(listfile); err != nil || info.Mode() != 0o751 || p.read("CMakeLists.txt") != patch.Files[0].After {
		t.Errorf("after writing: %v, %v", info, err)
	}
}

func TestPreviewLeavesLargeFilesAndOutsideFoldersAlone(t *testing.T) {
	const writer = "add_library(core STATIC core.c)\nfile(WRITE \"${CMAKE_CURRENT_SOURCE_DIR}/where.txt\" \"${CMAKE_BINARY_DIR}\")\n"
	p := newProject(t, map[string]string{
		"app.c": function("main", "core"), "../beside/core.c": function("core"), "../beside/CMakeLists.txt": writer,
		"../linked/core.c": function("other"), "../linked/CMakeLists.txt": strings.Replace(writer, "core", "other", 1),
		"setup.sh": `ln -s "$PWD/../linked" linked`,
		"CMakeLists.txt": preamble + `add_subdirectory(../beside beside)
add_subdirectory(linked)
add_executable(app app.c)
string(REPEAT "0123456789abcdef" 70000 large)
file(WRITE "${CMAKE_BINARY_DIR}/large.txt" "${CMAKE_BINARY_DIR}${large}")
`,
	})
	tree := p.compile()
	if patch := p.fix(tree); len(patch.Files) != 1 {
		t.Fatalf("rejected: %v", patch.Rejected)
	}
	for _, name := range []string{"../beside/where.txt", "../linked/where.txt", "build/large.txt"} {
		if !strings.HasPrefix(p.read(name), p.out) {
			t.Errorf("the preview changed %s", name)
		}
	}
}

func TestFixSharesAnImportedTargetOfAnotherDirectory(t *testing.T) {
	p := newProject(t, map[string]string{
		"setup.sh": "cc -shared -fPIC log.c -o sub/liblog.so",
		"log.c":    function("log_open"), "sub/core.c": function("core"), "app.c": function("main", "log_open"),
		"sub/CMakeLists.txt": `add_library(Log::log UNKNOWN IMPORTED)
set_target_properties(Log::log PROPERTIES IMPORTED_LOCATION "${CMAKE_CURRENT_SOURCE_DIR}/liblog.so")
add_library(core SHARED core.c)
target_link_libraries(core PRIVATE Log::log)
`,
		"CMakeLists.txt": preamble + "add_subdirectory(sub)\nadd_executable(app app.c)\n",
	})
	p.fixAndWrite(p.compile())
	p.buildAndRun()
}

func TestFixFollowsTheCacheIntoTheProject(t *testing.T) {
	files := withMissingEdge(preamble + `find_package(Dep CONFIG REQUIRED PATHS "${CMAKE_SOURCE_DIR}/dep/build")
find_file(CORE core.c PATHS "${CMAKE_SOURCE_DIR}")
add_library(core STATIC "${CORE}")
add_executable(app app.c)
`)
	files["dep/build/CMakeCache.txt"], files["dep/build/DepConfig.cmake"] = "", ""
	p := newProject(t, files)
	p.fixAndWrite(p.compile())
	p.buildAndRun()
}

func TestDiffNamesTheFileBehindALink(t *testing.T) {
	files := withMissingEdge(preamble + "add_library(core STATIC core.c)\ninclude(link.cmake)\n")
	files["real.cmake"], files["setup.sh"] = "add_executable(app app.c)\n", "ln -s real.cmake link.cmake"
	p := newProject(t, files)
	if patch := p.fix(p.compile()); len(patch.Files) != 1 || patch.Files[0].Name != "real.cmake" {
		t.Errorf("got %+v", patch.Files)
	}
}
