package cmakeparse_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"linkgraph/cmakeparse"
	"linkgraph/graph"
)

const everyKind = `add_library(lib SHARED lib.c)
set_target_properties(lib PROPERTIES VERSION 1.2 SOVERSION 1)
add_library(an.archive_x++ STATIC lib.c)
add_library(objects OBJECT lib.c)
add_library(plugin MODULE $<TARGET_OBJECTS:objects>)
add_custom_target(first)
add_subdirectory(sub)`

const programInSub = `add_executable(app ../main.c)
target_link_libraries(app PRIVATE lib an.archive_x++ m)
target_link_options(app PRIVATE "LINKER:-z,now")
set_target_properties(app PROPERTIES BUILD_RPATH "$ORIGIN/x")
target_compile_definitions(app PRIVATE A=1)
target_compile_options(app PRIVATE -Wall)
target_include_directories(app PRIVATE ${CMAKE_SOURCE_DIR})
target_precompile_headers(app PRIVATE <stddef.h>)
add_dependencies(app first)
add_custom_command(TARGET app POST_BUILD COMMAND ${CMAKE_COMMAND} -E echo -o other)
install(TARGETS app DESTINATION bin)
`

// operands returns the files that a link command reads.
func operands(link *cmakeparse.Command) []string {
	var paths []string
	for i, arg := range link.Args[1:] {
		if !strings.HasPrefix(arg, "-") && link.Args[i] != "-o" {
			paths = append(paths, filepath.Join(link.Dir, arg))
		}
	}
	return paths
}

func checkProducts(p *project, tree *cmakeparse.Tree, launcher ...string) {
	p.Helper()
	equal(p, "products", len(tree.Products), 5)
	app, lib, archive := p.product(tree, "app"), p.product(tree, "lib"), p.product(tree, "an.archive_x++")
	for name, kind := range map[string]graph.Type{
		"app": graph.Executable, "lib": graph.SharedLibrary, "an.archive_x++": graph.StaticLibrary,
		"objects": graph.ObjectLibrary, "plugin": graph.ModuleLibrary,
	} {
		equal(p, name, p.product(tree, name).Target.Type, kind)
	}
	equal(p, "program", app.Output, p.build+"/sub/app")
	equal(p, "library", lib.Output, p.build+"/liblib.so.1.2")
	equal(p, "archive", archive.Output, p.build+"/liban.archive_x++.a")
	equal(p, "members", archive.Members, []string{p.build + "/CMakeFiles/an.archive_x++.dir/lib.c.o"})
	equal(p, "object", p.product(tree, "objects").Units[0].Object, p.build+"/CMakeFiles/objects.dir/lib.c.o")
	equal(p, "units", len(app.Units), 1)
	equal(p, "source", app.Units[0].Source, p.source+"/main.c")
	equal(p, "launcher", strings.Join(app.Link.Launcher, " "), strings.Join(launcher, " "))
	equal(p, "driver", app.Link.Args[0], tree.CacheValue("CMAKE_C_COMPILER"))
	equal(p, "operands", operands(app.Link), []string{app.Units[0].Object, lib.Output, archive.Output})
	for _, flag := range []string{"-lm", "-Wl,-z,now", "-Wl,-rpath,$ORIGIN/x:" + p.build + ":"} {
		if !slices.Contains(app.Link.Args, flag) {
			p.Errorf("%q lacks %s", app.Link.Args, flag)
		}
	}
}

func TestProducts(t *testing.T) {
	each(t, func(p *project) {
		p.source, p.build = p.source+" é dir", p.build+" ü dir"
		p.write("sub/CMakeLists.txt", programInSub)
		p.start(everyKind)
		checkProducts(p, p.loadWith(noConfigure))
		tree := p.load()
		checkProducts(p, tree)
		app := p.product(tree, "app")
		unit := app.Units[0]
		equal(p, "name link", p.product(tree, "lib").NameLink, p.build+"/liblib.so")
		equal(p, "install", app.InstallDirs, []string{"bin"})
		equal(p, "custom step", []bool{app.AfterCustomStep, p.product(tree, "lib").AfterCustomStep}, []bool{true, false})
		equal(p, "unit", [][]string{{unit.Language}, unit.Flags[:1], unit.Defines, unit.IncludeDirs}, [][]string{{"C"}, {"-Wall"}, {"A=1"}, {p.source}})
		equal(p, "watches the listfile", slices.Contains(tree.Watched(), p.source+"/sub/CMakeLists.txt"), true)
		p.make()
		equal(p, "linked", p.load().LinkedAsPlanned(app), true)
		equal(p, "runs", p.runs, 1)
	}, ninja, makefiles)
}

func TestResponseFilesAndLaunchers(t *testing.T) {
	each(t, func(p *project) {
		p.write("sub/CMakeLists.txt", programInSub)
		p.start("set_property(GLOBAL PROPERTY RULE_LAUNCH_LINK \"env A=1\")\n"+everyKind, "-DCMAKE_NINJA_FORCE_RESPONSE_FILE=ON",
			"-DCMAKE_C_USE_RESPONSE_FILE_FOR_OBJECTS=ON", "-DCMAKE_C_USE_RESPONSE_FILE_FOR_LIBRARIES=ON")
		checkProducts(p, p.load(), "env", "A=1")
		p.make()
		tree := p.load()
		checkProducts(p, tree, "env", "A=1")
		equal(p, "linked", tree.LinkedAsPlanned(p.product(tree, "app")), true)
		if p.generator == makefiles {
			responses, _ := filepath.Glob(p.build + "/sub/CMakeFiles/app.dir/objects1*")
			must(p, os.Remove(responses[0]))
			p.refuses(noConfigure, responses[0])
		}
	}, ninja, makefiles)
}

func TestLinkerLauncher(t *testing.T) {
	each(t, func(p *project) {
		p.needs("3.21")
		p.write("sub/CMakeLists.txt", programInSub)
		p.start(everyKind, "-DCMAKE_C_LINKER_LAUNCHER=time;-o;log")
		checkProducts(p, p.load(), "time", "-o", "log")
	}, ninja, makefiles)
}

func TestHashedTargetFolders(t *testing.T) {
	each(t, func(p *project) {
		p.needs("4.2")
		p.start(libraryAndProgram, "-DCMAKE_INTERMEDIATE_DIR_STRATEGY=SHORT")
		tree := p.load()
		equal(p, "products", len(tree.Products), 2)
		equal(p, "output", p.product(tree, "app").Output, p.build+"/app")
	}, ninja, makefiles)
}

func TestLeftOverLinkScript(t *testing.T) {
	each(t, func(p *project) {
		p.start("add_library(lib SHARED lib.c)")
		p.write("CMakeLists.txt", header+"add_library(lib OBJECT lib.c)\n")
		equal(p, "output", p.product(p.load(), "lib").Output, "")
	}, makefiles)
}

func TestHistory(t *testing.T) {
	each(t, func(p *project) {
		p.start(libraryAndProgram + "\nadd_library(archive STATIC lib.c)")
		check := func(when string, linked, flagsChanged bool) {
			p.Helper()
			tree := p.load()
			app := p.product(tree, "app")
			equal(p, when+": linked as planned", tree.LinkedAsPlanned(app), linked)
			equal(p, when+": flags changed", tree.FlagsChanged(app.Units[0]), flagsChanged)
		}
		check("configured", false, false)
		tree := p.load()
		_, known := tree.Headers(p.product(tree, "app").Units[0])
		equal(p, "headers before a build", known, false)

		p.make()
		check("built", true, false)
		tree = p.load()
		headers, known := tree.Headers(p.product(tree, "app").Units[0])
		want := p.generator != makefiles || p.atLeast("3.20")
		equal(p, "headers", []bool{known, known && slices.Contains(headers, p.source+"/lib.h")}, []bool{want, want})

		p.edit("# a comment")
		check("regenerated", true, false)
		p.edit("target_link_libraries(app PRIVATE m)")
		check("new link line", false, false)
		p.edit("target_compile_definitions(app PRIVATE B)")
		check("new flags", false, true)
		tree = p.load()
		for _, name := range []string{"lib", "archive"} {
			equal(p, name+" is untouched", tree.LinkedAsPlanned(p.product(tree, name)), true)
		}
		p.make()
		check("rebuilt", true, false)
		p.edit("set_source_files_properties(main.c PROPERTIES COMPILE_OPTIONS -O1)")
		check("flags of one source", true, true)
	}, ninja, multiConfig, makefiles)
}
