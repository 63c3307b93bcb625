package cmakeparse_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"linkgraph/cmakeparse"
	"linkgraph/graph"
	"linkgraph/graph/build"
)

func TestGeneratedFilesAndHeadersHaveTheirInputs(t *testing.T) {
	each(t, func(p *project) {
		p.write("the input.in", "#include \"shape.h\"\nint main(void) { return 0; }\n")
		p.write("shape.h", "")
		p.start(`add_custom_command(OUTPUT made.c COMMAND cp "${CMAKE_SOURCE_DIR}/the input.in" made.c DEPENDS "the input.in")
add_executable(app made.c)
target_include_directories(app PRIVATE .)
`)
		tree := p.load()
		equal(p, "the build", p.make(), true)
		unit := p.product(tree, "app").Units[0]
		made, _ := tree.Generated(unit.Source)
		equal(p, "inputs", made.Inputs, []string{filepath.Join(p.source, "the input.in")})
		_, generated := tree.Generated(unit.Object)
		equal(p, "an object is generated", generated, false)
		headers, _ := tree.Headers(unit)
		equal(p, "shape.h is a header", slices.Contains(headers, filepath.Join(p.source, "shape.h")), true)
	}, ninja, makefiles)
}

func TestChangedCustomCommand(t *testing.T) {
	each(t, func(p *project) {
		p.needs("3.20")
		const step = "add_custom_command(OUTPUT made.c DEPFILE made.d COMMAND sh ${CMAKE_SOURCE_DIR}/make.sh A)\nadd_library(made made.c)\n"
		p.write("make.sh", "echo \"int $1;\" >made.c; echo \"made.c: $0\" >made.d\n")
		p.start(step)
		p.make()
		changed := func() bool {
			made, known := p.load().Generated(p.build + "/made.c")
			equal(p, "known", known, true)
			return made.Changed
		}
		p.edit("add_library(another lib.c)")
		equal(p, "changed by another target", changed(), false)
		p.write("CMakeLists.txt", header+strings.Replace(step, " A)", " B)", 1))
		equal(p, "changed with its text", changed(), true)
	}, ninja, makefiles)
}

func TestHeadersThatNinjaSplits(t *testing.T) {
	each(t, func(p *project) {
		p.source += "/R&D/it's"
		p.write("a&/b&&c.h", "")
		p.write("more.c", "#include \"lib.h\"\n#include \"a&/b&&c.h\"\n")
		p.start("add_library(lib more.c)")
		p.make()
		tree := p.load()
		headers, _ := tree.Headers(p.product(tree, "lib").Units[0])
		headers = slices.DeleteFunc(headers, func(path string) bool { return strings.HasPrefix(path, "/usr/") })
		slices.Sort(headers)
		equal(p, "headers", headers, []string{p.source + "/a&/b&&c.h", p.source + "/lib.h", p.source + "/more.c"})
	}, ninja)
}

func TestAutomocIsDue(t *testing.T) {
	each(t, func(p *project) {
		// CMake runs any program as moc, and a source with no Q_OBJECT needs none.
		p.write("app.cpp", "int main() {}\n")
		p.write("include/gauge.h", "")
		p.start(`enable_language(CXX)
set(Qt5Core_VERSION_MAJOR 5)
set(Qt5Core_VERSION_MINOR 15)
add_executable(Qt5::moc IMPORTED)
set_target_properties(Qt5::moc PROPERTIES IMPORTED_LOCATION /bin/true)
add_executable(app app.cpp)
set_target_properties(app PROPERTIES AUTOMOC ON)`)
		p.make()
		step := func() cmakeparse.Generation {
			made, _ := p.load().Generated(p.build + "/app_autogen/mocs_compilation.cpp")
			return made
		}
		equal(p, "inputs", step().Inputs, []string{p.source + "/app.cpp"})
		p.edit("# a comment")
		// Before 3.17, Ninja runs the step in every build.
		equal(p, "due after a comment", step().Changed, p.generator == ninja && !p.atLeast("3.17"))
		p.edit("target_sources(app PRIVATE include/gauge.h)")
		equal(p, "due for a new header", step().Changed, true)
		p.configure()
		equal(p, "due once CMake has run", step().Changed, true)
		p.make()
		equal(p, "due after the build", step().Changed, false)
	}, ninja, makefiles)
}

func TestOverlay(t *testing.T) {
	each(t, func(p *project) {
		p.write("config.in", "@VALUE@ @CMAKE_BINARY_DIR@\n")
		p.start("configure_file(config.in same.h)\nconfigure_file(config.in config.h)\n" + libraryAndProgram)
		equal(p, "overlay of a tree that is up to date", len(p.load().Plan().Overlay), 0)
		p.edit("set(VALUE 2)\nconfigure_file(config.in config.h)\nset_target_properties(lib PROPERTIES UNITY_BUILD ON)")
		overlay := p.load().Plan().Overlay
		unity := p.build + "/CMakeFiles/lib.dir/Unity/"
		equal(p, "configured header", overlay[p.build+"/config.h"], "2 "+p.build+"\n")
		equal(p, "unity source", strings.Contains(overlay[unity+"unity_0_c.c"]+overlay[unity+"unity_0.c"], `"`+p.source+"/lib.c"), true)
		equal(p, "files", len(overlay), 2)
	}, ninja, makefiles)
}

func TestExternals(t *testing.T) {
	each(t, func(p *project) {
		p.write("inner/CMakeLists.txt", "cmake_minimum_required(VERSION 3.16)\nproject(inner NONE)\n")
		p.start("include(ExternalProject)\nExternalProject_Add(inner SOURCE_DIR ${CMAKE_SOURCE_DIR}/inner BINARY_DIR ${CMAKE_BINARY_DIR}/in INSTALL_COMMAND \"\")")
		p.make()
		want := build.External{Name: "inner", SourceDir: p.source + "/inner", BuildDir: p.build + "/in", StampDir: p.build + "/inner-prefix/src/inner-stamp"}
		equal(p, "without a trace", p.loadWith(noConfigure).Plan().Externals, []build.External{want})
		p.needs("3.17")
		want.Defined = graph.Stack{{File: p.source + "/CMakeLists.txt", Line: 4, Command: "externalproject_add"}}
		equal(p, "traced", p.load().Plan().Externals, []build.External{want})
	}, ninja, makefiles)
}
