package cmakeparse_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"linkgraph/cmakeparse"
)

// counted makes a project log each configure run, whoever starts it.
const counted = "file(READ counter.txt counter)\nfile(APPEND ${counter} x)\n" + libraryAndProgram

func (p *project) ran(when string, times int) {
	p.Helper()
	equal(p, when+": runs announced", p.runs, times)
	equal(p, when+": runs made", len(p.read(p.read(p.source+"/counter.txt")))-1, times)
}

func TestRerunsOnlyWhenStale(t *testing.T) {
	each(t, func(p *project) {
		p.start(counted)
		equal(p, "first build works", p.make(), true)
		cache := p.read(p.build + "/CMakeCache.txt")
		var group sync.WaitGroup
		for range 3 {
			group.Go(func() {
				if _, err := p.try(cmakeparse.Options{}); err != nil {
					p.Error(err)
				}
			})
		}
		group.Wait()
		p.ran("three loads at once", 1)
		equal(p, "cache", p.read(p.build+"/CMakeCache.txt"), cache)
		equal(p, "rebuilt", p.make(), false)
		p.load()
		p.ran("after a build", 1)

		p.edit("target_link_libraries(lib PUBLIC m)")
		equal(p, "edges", edges(p.load(), "lib"), "PUBLIC m")
		p.load()
		p.ran("after an edit", 2)
		p.make()
		equal(p, "edges", edges(p.load(), "lib"), "PUBLIC m")
		equal(p, "runs after the build has caught up", p.runs, 2)

		// The build runs CMake again, and leaves the trace of that to the next load.
		p.edit("target_link_libraries(lib INTERFACE dl)")
		p.make()
		equal(p, "edges", edges(p.load(), "lib"), "PUBLIC m, INTERFACE dl")
		equal(p, "runs", p.runs, 3)
	}, ninja, multiConfig, makefiles)
}

func TestConfigureDependsGlob(t *testing.T) {
	each(t, func(p *project) {
		p.write("parts/a.c", "")
		p.start("file(GLOB_RECURSE parts CONFIGURE_DEPENDS parts/*.c)\nadd_library(parts STATIC ${parts})\n" + counted)
		equal(p, "stale when fresh", p.loadWith(noConfigure).Stale, false)
		p.load()
		p.write("parts/notes.txt", "")
		p.load()
		p.ran("a file that does not match", 1)
		p.write("parts/deep/b.c", "")
		equal(p, "stale", p.loadWith(noConfigure).Stale, true)
		equal(p, "members", len(p.product(p.load(), "parts").Members), 2)
		p.load()
		p.ran("a file that matches", 2)
	}, ninja, makefiles)
}

func TestFailedConfigure(t *testing.T) {
	each(t, func(p *project) {
		p.start(libraryAndProgram)
		p.load()
		good := p.read(p.source + "/CMakeLists.txt")
		for line, message := range map[string]string{
			`message(FATAL_ERROR "no widgets")`:            "no widgets",
			"target_link_libraries(app PRIVATE no::thing)": "no::thing", // fails while generating
		} {
			p.edit(line)
			for range 2 {
				tree, err := p.try(cmakeparse.Options{})
				failure, ok := errors.AsType[*cmakeparse.ConfigureError](err)
				if tree != nil || !ok || !strings.HasPrefix(failure.Output, "CMake Error") || !strings.Contains(failure.Output, message) {
					p.Fatalf("got %v, want CMake's message about %s", err, message)
				}
			}
			if tree, err := p.try(noConfigure); err == nil && !tree.Stale {
				p.Errorf("%s: the tree passes as current", line)
			}
			p.write("CMakeLists.txt", good)
			equal(p, "edges", edges(p.load(), "app"), "PRIVATE lib")
		}
	}, ninja, makefiles)
}

func TestWarningsAsErrors(t *testing.T) {
	each(t, func(p *project) {
		// Tracing makes CMake 4.2 and later warn about this imported target, under CMP0200.
		p.start(libraryAndProgram+`
add_library(dep INTERFACE IMPORTED)
set_target_properties(dep PROPERTIES IMPORTED_CONFIGURATIONS RELEASE INTERFACE_LINK_LIBRARIES $<$<CONFIG:Debug>:m>)
target_link_libraries(app PRIVATE dep)`, "-Werror=dev", "-DCMAKE_BUILD_TYPE=Debug")
		cache := p.read(p.build + "/CMakeCache.txt")
		equal(p, "edges", edges(p.load(), "app"), "PRIVATE lib, PRIVATE dep")
		equal(p, "cache", p.read(p.build+"/CMakeCache.txt"), cache)
		p.edit(`message(AUTHOR_WARNING "mind this")`)
		p.refuses(cmakeparse.Options{}, "mind this")
	}, ninja)
}

func TestNoConfigure(t *testing.T) {
	for name, query := range map[string]bool{"bare": false, "with a reply": true} {
		t.Run(name, func(t *testing.T) {
			each(t, func(p *project) {
				if query {
					writeFile(p, p.build+"/.cmake/api/v1/query/codemodel-v2", "")
					writeFile(p, p.build+"/.cmake/api/v1/query/cmakeFiles-v1", "")
				}
				p.start(counted + "\nadd_library(base SHARED lib.c)\ntarget_link_libraries(lib PUBLIC base PRIVATE -lm)")
				tree := p.loadWith(noConfigure)
				equal(p, "stale", tree.Stale, false)
				equal(p, "caveats", len(tree.Caveats), 1)
				equal(p, "app", edges(tree, "app"), "PRIVATE lib")
				equal(p, "lib", edges(tree, "lib"), "PUBLIC base, PRIVATE -lm")
				equal(p, "inferred", edge(p, tree, "app", "lib").Inferred, true)
				equal(p, "reply was read", p.product(tree, "app").Units[0].Language == "C", query)

				p.edit("target_link_libraries(app PRIVATE dl)")
				tree = p.loadWith(noConfigure)
				equal(p, "stale", tree.Stale, true)
				equal(p, "names the file", strings.HasPrefix(tree.Caveats[1], "CMakeLists.txt changed"), true)
				p.ran("no-configure", 0)

				p.load()
				tree = p.loadWith(noConfigure)
				equal(p, "saved trace is used", []bool{tree.Stale, edge(p, tree, "app", "dl").Inferred}, []bool{false, !p.atLeast("3.17")})
				p.configure("-DCMAKE_C_FLAGS=-O1")
				equal(p, "stale after a new setting", p.loadWith(noConfigure).Stale, false)
			}, ninja, makefiles)
		})
	}
}

func TestMovedOrLinkedTree(t *testing.T) {
	each(t, func(p *project) {
		p.start(counted)
		p.make()
		made := p.build
		p.build += "-link"
		must(p, os.Symlink(made, p.build))
		equal(p, "build folder", p.load().BuildDir, made)
		p.build = made
		equal(p, "rebuilt", p.make(), false)
		p.load()
		p.ran("by two names", 1)

		must(p, os.Rename(p.source, p.source+"-moved"))
		p.refuses(cmakeparse.Options{}, "sources of "+made+" were moved")
		p.build += "-moved"
		must(p, os.Rename(made, p.build))
		p.refuses(cmakeparse.Options{}, "was moved or copied from "+made)
	}, ninja, makefiles)
}

func TestTreeConfiguredThroughLink(t *testing.T) {
	each(t, func(p *project) {
		root := filepath.Dir(p.build)
		must(p, errors.Join(os.Mkdir(root+"/real", 0o755), os.Symlink("real", root+"/link")))
		p.source, p.build = root+"/link/src", root+"/link/build"
		p.start(counted)
		p.make()
		p.build = root + "/real/build"
		tree := p.load()
		equal(p, "linked", tree.LinkedAsPlanned(p.product(tree, "app")), true)
		equal(p, "file", tree.Relative(edge(p, tree, "app", "lib").Stack[0].File), "CMakeLists.txt")
		p.build = root + "/link/build"
		equal(p, "rebuilt", p.make(), false)
	}, ninja, makefiles)
}

func TestDamageIsNamed(t *testing.T) {
	patterns := map[string][]string{
		ninja:     {"build.ninja", "rules.ninja", "CMakeFiles/rules.ninja"},
		makefiles: {"CMakeFiles/app.dir/link.txt", "CMakeFiles/TargetDirectories.txt"},
	}
	each(t, func(p *project) {
		p.start(libraryAndProgram)
		want := p.product(p.load(), "app").Link
		for _, pattern := range patterns[p.generator] {
			for _, keep := range []int{0, 40} {
				paths, _ := filepath.Glob(filepath.Join(p.build, pattern))
				if len(paths) == 0 && strings.HasSuffix(pattern, "rules.ninja") {
					continue // it moved in CMake 3.17
				}
				writeFile(p, paths[0], p.read(paths[0])[:keep])
				p.refuses(noConfigure, filepath.Base(paths[0]))
				p.refuses(cmakeparse.Options{}, filepath.Base(paths[0]))
				p.configure()
				equal(p, pattern+" after CMake has mended it", p.product(p.load(), "app").Link, want)
			}
		}
	}, ninja, makefiles)
}

func TestRefusedTrees(t *testing.T) {
	each(t, func(p *project) {
		p.refuses(cmakeparse.Options{}, "is not a CMake build tree")
		p.start(libraryAndProgram)
		path := p.build + "/CMakeCache.txt"
		cache := p.read(path)
		for text, cause := range map[string]string{
			"":                   path + " is damaged",
			cache[:len(cache)/2]: path + " is damaged",
			cache + "garbage\n":  path,
			cache + "CMAKE_GENERATOR:INTERNAL=Xcode\n":                                              `generator "Xcode"`,
			cache + "CMAKE_EXECUTABLE_FORMAT:INTERNAL=MACHO\n":                                      "Mach-O",
			cache + "CMAKE_COMMAND:INTERNAL=" + p.build + "/gone\n":                                 "cannot run the CMake",
			cache + "CMAKE_CACHE_MAJOR_VERSION:INTERNAL=3\nCMAKE_CACHE_MINOR_VERSION:INTERNAL=10\n": "needs 3.16",
		} {
			writeFile(p, path, text)
			p.refuses(cmakeparse.Options{}, cause)
		}

		writeFile(p, path, cache)
		ctx, cancel := context.WithCancel(p.Context())
		cancel()
		_, err := cmakeparse.Load(ctx, cmakeparse.Options{BuildDir: p.build})
		equal(p, "cancelled", errors.Is(err, context.Canceled), true)

		p.write("CMakeLists.txt", strings.Replace(header, " C)", " NONE)", 1))
		for system, cause := range map[string]string{"Windows": "builds PE files", "Darwin": "builds Mach-O files"} {
			p.build += system
			p.configure("-DCMAKE_SYSTEM_NAME=" + system)
			p.refuses(cmakeparse.Options{}, cause)
		}
		p.build += "Generic"
		p.configure("-DCMAKE_SYSTEM_NAME=Generic")
		equal(p, "cross-compiling", p.load().CrossCompiling, true)
	}, makefiles)
}
