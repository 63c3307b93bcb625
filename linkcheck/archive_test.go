package linkcheck_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"linkgraph/linkcheck"
	"linkgraph/linkcheck/internal/toolchaintest"
)

// builtArchive makes libparts.a, and compiles the program that links it.
func builtArchive(t *testing.T, settings string, calls ...string) *project {
	t.Helper()
	p := newProject(t, map[string]string{
		"CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\n" + settings + "\nproject(p C)\n" +
			"add_library(parts STATIC plain.c used.c empty.c)\nadd_executable(app main.c)\ntarget_link_libraries(app parts)\n",
		"plain.c": function("plain", "absent"), "used.c": function("used"), "empty.c": "", "main.c": function("main", calls...),
	})
	p.compile()
	p.must("ninja", "-C", p.out, "parts")
	return p
}

func TestBuiltArchiveGivesOnlyWhatIsPulled(t *testing.T) {
	p := builtArchive(t, "", "used", "plain")
	report, err := linkcheck.Check(t.Context(), p.load(), linkcheck.Options{})
	if err != nil || len(report.Findings) != 1 || !slices.Equal(report.Findings[0].Symbols, []string{"absent"}) ||
		!slices.Equal(report.Findings[0].Files, []string{"plain.c"}) {
		t.Errorf("got %+v, %v", report, err)
	}
}

// mold reads the members themselves, so an index that lacks one of them fails nothing.
func TestBuiltArchiveWithAPartialIndex(t *testing.T) {
	toolchaintest.Need(t, "mold")
	p := builtArchive(t, "add_link_options(-fuse-ld=mold)", "used")
	// Index the archive with a blank in a member's place, which is all that bytecode is to an ar with no plugin.
	member := p.read("build/CMakeFiles/parts.dir/used.c.o")
	blank := strings.Repeat("?", len(member))
	p.write("build/libparts.a", strings.Replace(p.read("build/libparts.a"), member, blank, 1))
	p.must("ranlib", "build/libparts.a")
	p.write("build/libparts.a", strings.Replace(p.read("build/libparts.a"), blank, member, 1))
	p.wantSeverities()
	p.buildAndRun()
}

func TestBuiltArchiveCutToItsMagicNumber(t *testing.T) {
	p := builtArchive(t, "", "used")
	if err := os.Truncate(filepath.Join(p.out, "libparts.a"), int64(len("!<arch>\n"))); err != nil {
		t.Fatal(err)
	}
	if _, err := linkcheck.Check(t.Context(), p.load(), linkcheck.Options{}); err == nil || !strings.Contains(err.Error(), "libparts.a is damaged") {
		t.Errorf("got %v", err)
	}
}

func TestBuiltArchiveThatAStepRepacked(t *testing.T) {
	const repack = "ar mb plain.c.o libparts.a used.c.o"
	for name, step := range map[string]string{
		"tied to it": "add_custom_command(TARGET parts POST_BUILD COMMAND " + repack + ")",
		"on its own": "add_custom_target(repack ALL COMMAND " + repack + " DEPENDS parts)",
	} {
		t.Run(name, func(t *testing.T) {
			p := builtArchive(t, "", "used")
			p.write("CMakeLists.txt", p.read("CMakeLists.txt")+step+"\n")
			p.buildAndRun()
			p.must("rm", "build/app")
			p.wantSeverities()
		})
	}
}

func TestArchiveOfHeadersIsNotDamaged(t *testing.T) {
	p := newProject(t, map[string]string{
		"CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(p C)\nadd_library(h STATIC h.h)\n" +
			"set_property(TARGET h PROPERTY LINKER_LANGUAGE C)\nadd_executable(app main.c)\ntarget_link_libraries(app h)\n",
		"h.h": "", "main.c": function("main"),
	})
	p.buildAndRun()
	p.must("rm", "build/app")
	p.wantSeverities()
}

func TestTruncatedOutputThatWillBeMadeAgain(t *testing.T) {
	p := builtArchive(t, "", "used")
	p.buildAndRun()
	p.write("build/app", "")
	p.write("main.c", function("main"))
	p.wantSeverities()
	p.buildAndRun()
}
