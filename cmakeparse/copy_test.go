package cmakeparse_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"linkgraph/cmakeparse"
	"linkgraph/testdata/tooltest"
)

// useCMake makes the tree's next run of CMake a shell script, in the build folder.
func (p *project) useCMake(script string) {
	path, cache := p.source+"/cmake.sh", p.build+"/CMakeCache.txt"
	must(p, os.WriteFile(path, []byte(script), 0o644))
	// Installed by a child, so that no parallel test's fork holds it open for writing when it runs.
	p.run("-E", "env", "install", path, p.source+"/cmake")
	writeFile(p, cache, regexp.MustCompile(`(?m)^CMAKE_COMMAND:.*`).ReplaceAllLiteralString(p.read(cache), "CMAKE_COMMAND:INTERNAL="+p.source+"/cmake"))
}

// state describes every file around the project, with its time.
func (p *project) state() map[string]string {
	files := map[string]string{}
	must(p, filepath.Walk(filepath.Dir(p.build), func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			files[path] = fmt.Sprint(info.Size(), info.ModTime())
		}
		return err
	}))
	return files
}

// leavesAlone fails if work changes any file around the project.
func (p *project) leavesAlone(work func()) {
	p.Helper()
	before := p.state()
	work()
	after := p.state()
	equal(p, "files", len(after), len(before))
	for path := range after {
		equal(p, path, after[path], before[path])
	}
}

// alone returns a project for a test that changes the environment.
func alone(t *testing.T) *project {
	tooltest.Need(t, "cmake", "ninja", "cc")
	root := t.TempDir()
	return &project{T: t, cmake: "cmake", generator: ninja, source: root + "/src", build: root + "/build"}
}

func TestConfigureWritesOnlyInTheCopy(t *testing.T) {
	each(t, func(p *project) {
		p.write("../linked/old.h", "")
		p.write("../beside/extra.c", "")
		p.write("../asked/flag", "")
		p.write("lib.c", "")
		must(p, os.Symlink(filepath.Dir(p.source)+"/linked", p.source+"/link"))
		p.start(libraryAndProgram + `
foreach(dir . ../out link)
  file(WRITE ${CMAKE_SOURCE_DIR}/${dir}/made.h ${CMAKE_BINARY_DIR})
endforeach()
if(EXISTS ${CMAKE_SOURCE_DIR}/../asked/flag)
  target_link_libraries(lib PUBLIC m)
endif()`)
		p.make()
		p.leavesAlone(func() { equal(p, "edges", edges(p.load(), "lib"), "PUBLIC m") })
		p.edit("target_sources(lib PRIVATE ../beside/extra.c)\nfile(WRITE ${CMAKE_SOURCE_DIR}/../out/made.h new)")
		p.leavesAlone(func() {
			tree := p.load()
			equal(p, "units", len(p.product(tree, "lib").Units), 2)
			equal(p, "overlay", tree.Plan().Overlay, map[string]string{filepath.Dir(p.source) + "/out/made.h": "new"})
		})
		p.edit("message(FATAL_ERROR refused)")
		p.leavesAlone(func() { p.refuses(cmakeparse.Options{}, "refused") })
	}, ninja, makefiles)
}

func TestPackageBesideTheProject(t *testing.T) {
	each(t, func(p *project) {
		sdk := filepath.Dir(p.source) + "/sdk"
		for i := range 5001 {
			writeFile(p, fmt.Sprintf("%s/many/%d", sdk, i), "")
		}
		p.write("../sdk/lib/cmake/sdk/sdkConfig.cmake", "file(READ ${CMAKE_CURRENT_LIST_DIR}/../../../name library)\n")
		p.write("../sdk/name", "m")
		p.write("../sdk/out/made.h", "")
		p.start(libraryAndProgram + `
file(WRITE ${CMAKE_SOURCE_DIR}/../sdk/out/made.h "")
find_package(sdk REQUIRED PATHS ${CMAKE_SOURCE_DIR}/../sdk)
file(READ ../sdk/many/7 nothing)
target_link_libraries(lib PUBLIC ${library})`)
		p.edit("")
		p.leavesAlone(func() { equal(p, "edges", edges(p.load(), "lib"), "PUBLIC m") })
	}, ninja)
}

func TestAKilledCMakeHarmsNothing(t *testing.T) {
	each(t, func(p *project) {
		p.start(libraryAndProgram, "-DMINE=kept")
		p.useCMake("#!/bin/sh\ntruncate -s 100 CMakeCache.txt CMakeFiles/*/CMakeCCompiler.cmake\nkill -KILL $$\n")
		p.leavesAlone(func() { p.refuses(cmakeparse.Options{}, "did not finish configuring "+p.build+": signal: killed") })
		p.configure()
		p.edit("")
		equal(p, "setting", p.load().CacheValue("MINE"), "kept")
	}, ninja)
}

func TestGitSeesTheSameRepository(t *testing.T) {
	tooltest.Need(t, "git")
	each(t, func(p *project) {
		root := filepath.Dir(p.source)
		git := func(args ...string) {
			p.run(append([]string{"-E", "chdir", root, "git", "-c", "user.name=a", "-c", "user.email=a@b"}, args...)...)
		}
		p.write("../README", "outside the sources")
		p.write("version.cmake", `execute_process(COMMAND git describe --tags --dirty WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}
  OUTPUT_VARIABLE version OUTPUT_STRIP_TRAILING_WHITESPACE)
target_link_libraries(lib PUBLIC ${version})`)
		p.start(libraryAndProgram)
		p.edit("include(version.cmake)")
		git("init")
		git("add", "README", "src")
		git("commit", "-m", "first")
		git("tag", "v1")
		p.leavesAlone(func() { equal(p, "clean", edges(p.load(), "lib"), "PUBLIC v1") })

		git("worktree", "add", "--detach", "other")
		p.source, p.build = root+"/other/src", root+"/other-build"
		p.configure()
		p.leavesAlone(func() { equal(p, "linked work tree", edges(p.load(), "lib"), "PUBLIC v1") })
		p.edit("")
		p.leavesAlone(func() { equal(p, "edited", edges(p.load(), "lib"), "PUBLIC v1-dirty") })
	}, ninja)
}

func TestFetchContent(t *testing.T) {
	each(t, func(p *project) {
		p.write("dep/CMakeLists.txt", "add_library(${dep} INTERFACE)\ntarget_link_libraries(${dep} INTERFACE m)\n")
		p.run("-E", "chdir", p.source, "tar", "cf", "one.tar", "dep")
		p.run("-E", "copy", p.source+"/one.tar", p.source+"/two.tar")
		fetch := func(name, archive string) string {
			return fmt.Sprintf("\ninclude(FetchContent)\nset(dep %[1]s)\nFetchContent_Declare(%[1]s URL ${CMAKE_SOURCE_DIR}/%s)\nFetchContent_MakeAvailable(%[1]s)\n", name, archive)
		}
		p.start(libraryAndProgram + fetch("first", "one.tar"))
		p.needs("3.17")
		p.edit("")
		p.leavesAlone(func() {
			tree := p.load()
			equal(p, "downloaded", edges(tree, "first"), "INTERFACE m")
			equal(p, "caveats and externals", len(tree.Caveats)+len(tree.Plan().Externals), 0)
		})
		for name, lists := range map[string]string{"second": fetch("second", "two.tar"), "first": fetch("first", "two.tar")} {
			p.write("CMakeLists.txt", header+libraryAndProgram+lists)
			tree := p.load()
			equal(p, name+" is awaited", tree.Stale && strings.Contains(tree.Caveats[0], "yet to download"), true)
		}
		p.configure()
		equal(p, "caveats once it is there", len(p.load().Caveats), 0)
	}, ninja, makefiles)
}

func TestHashedObjectNames(t *testing.T) {
	each(t, func(p *project) {
		far := "../" + strings.Repeat("long-name/", 20) + "far.c"
		p.write(far, "int far;\n")
		p.start("set(CMAKE_OBJECT_PATH_MAX 250)\nadd_library(lib SHARED "+far+")", "-DCMAKE_OBJECT_PATH_MAX=250")
		p.make()
		equal(p, "caveats", len(p.load().Caveats) == 0, p.atLeast("3.17"))
		p.edit("")
		tree := p.load()
		equal(p, "linked", tree.LinkedAsPlanned(p.product(tree, "lib")), true)
	}, ninja, makefiles)
}

func TestPackageRegistryIsLeftAlone(t *testing.T) {
	p, home := alone(t), t.TempDir()
	t.Setenv("HOME", home)
	p.start("set(CMAKE_EXPORT_PACKAGE_REGISTRY ON)\nexport(PACKAGE p)\n")
	p.load()
	entries, err := os.ReadDir(filepath.Join(home, ".cmake", "packages", "p"))
	must(t, err)
	equal(t, "entries", len(entries), 1)
}

func TestTemporaryCopies(t *testing.T) {
	p, scratch := alone(t), t.TempDir()
	p.start(libraryAndProgram)
	p.make()
	p.edit("")
	writeFile(t, scratch+"/linkgraph-tree-killed/file", "")
	must(t, os.Mkdir(scratch+"/a b", 0o755))
	for _, places := range [][2]string{{os.DevNull, scratch}, {scratch + "/a b", scratch + "/a b"}} {
		t.Setenv("XDG_CACHE_HOME", places[0])
		t.Setenv("TMPDIR", places[1])
		tree := p.load()
		equal(t, "linked", tree.LinkedAsPlanned(p.product(tree, "app")), true)
		left, _ := filepath.Glob(scratch + "/linkgraph-*")
		equal(t, "left behind", len(left), 0)
	}
	p.load()
	equal(t, "runs, since an odd cache folder still keeps the record", p.runs, 2)
}

func TestCacheIsBoundedAndMayBeDamaged(t *testing.T) {
	p, cache := alone(t), t.TempDir()
	t.Setenv("XDG_CACHE_HOME", cache)
	for i := range 12 {
		writeFile(t, fmt.Sprintf("%s/linkgraph/trees/old-%d/size", cache, i), "1")
	}
	p.start(libraryAndProgram)
	p.load()
	copies, _ := filepath.Glob(cache + "/linkgraph/trees/*/size")
	equal(t, "copies", len(copies), 8)
	records, _ := filepath.Glob(cache + "/linkgraph/trees/*.record-*")
	for _, damaged := range []string{p.read(records[0])[:40], strings.ReplaceAll(p.read(records[0]), "EXECUTABLE", "EXECUTABLY")} {
		writeFile(t, records[0], damaged)
		equal(t, "edges", edges(p.load(), "app"), "PRIVATE lib")
	}
	equal(t, "runs", p.runs, 3)
}

func TestRunsAtOnceConfigureOnce(t *testing.T) {
	each(t, func(p *project) {
		p.start(libraryAndProgram)
		var runs sync.WaitGroup
		configured := make(chan string, 4)
		for range cap(configured) {
			runs.Go(func() {
				tree, err := cmakeparse.Load(p.Context(), cmakeparse.Options{BuildDir: p.build, Notify: func(why string) { configured <- why }})
				if err != nil {
					p.Error(err)
					return
				}
				equal(p, "edges", edges(tree, "app"), "PRIVATE lib")
			})
		}
		runs.Wait()
		equal(p, "runs of CMake", len(configured), 1)
	}, ninja)
}
