package cmakeparse_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"linkgraph/cmakeparse"
	"linkgraph/graph"
)

func spell(tree *cmakeparse.Tree, stack graph.Stack) string {
	var frames []string
	for _, frame := range stack {
		frames = append(frames, fmt.Sprintf("%s %s:%d", frame.Command, tree.Relative(frame.File), frame.Line))
	}
	return strings.Join(frames, " < ")
}

func edge(t testing.TB, tree *cmakeparse.Tree, from, to string) *graph.Edge {
	t.Helper()
	for _, e := range tree.Graph.From(tree.Graph.Find(from)) {
		if e.To.Name == to {
			return e
		}
	}
	t.Fatalf("no edge from %s to %s", from, to)
	return nil
}

func TestEdges(t *testing.T) {
	each(t, func(p *project) {
		must(p, os.CopyFS(p.source, os.DirFS("testdata/edges")))
		p.configure()
		tree := p.load()
		checkEdges(p, tree)
		checkTargets(p, tree)
		exact := p.atLeast("3.17")
		for _, e := range tree.Graph.Edges() {
			equal(p, "inferred", e.Inferred, !exact)
		}
		equal(p, "has caveats", len(tree.Caveats) > 0, !exact)
		if exact {
			checkStacks(p, tree)
		}
		again := p.load()
		equal(p, "runs", p.runs, 1)
		equal(p, "graph from the saved trace", again.Graph, tree.Graph)
	}, ninja, makefiles)
}

func checkEdges(p *project, tree *cmakeparse.Tree) {
	for name, want := range map[string]string{
		"archive": "PRIVATE base, PRIVATE m, PUBLIC headers",
		"objects": "PRIVATE base",
		"headers": "INTERFACE base link-only",
		"untyped": "PUBLIC base, PUBLIC opt, PUBLIC any",
		"early":   "INTERFACE m, INTERFACE dl",
		"legacy":  "PRIVATE base, PUBLIC headers, PRIVATE m",
		"raw":     "PRIVATE z, PRIVATE -lrt, PRIVATE /vendor/libp.a, PRIVATE -Wl,--as-needed, PRIVATE objects, PRIVATE local, PRIVATE after_right",
		"expr":    "PUBLIC base, PUBLIC m, PUBLIC headers, PUBLIC yes, PUBLIC /vendor/libearly.so",
		"direct":  "PRIVATE base sealed, PRIVATE m sealed, PRIVATE headers sealed, INTERFACE dl",
		"reset":   "PRIVATE rt sealed, INTERFACE base link-only",
		"left":    "PUBLIC pthread, PRIVATE local, PRIVATE early, PRIVATE late",
		"deep":    "PUBLIC pthread, PRIVATE local, PRIVATE left",
		"right":   "PRIVATE local",
		"wrapped": "PUBLIC everywhere",
	} {
		equal(p, name, edges(tree, name), want)
	}
	equal(p, "item as written", edge(p, tree, "archive", "base").Item, "ns::base")
	for _, c := range []struct {
		from, to string
		kind     graph.Type
		file     string
	}{
		{"raw", "z", graph.RawName, ""},
		{"raw", "-lrt", graph.RawName, ""},
		{"raw", "/vendor/libp.a", graph.RawPath, "/vendor/libp.a"},
		{"raw", "-Wl,--as-needed", graph.RawFlag, ""},
		{"raw", "local", graph.UnknownLibrary, "/vendor/libleft.so"},
		{"deep", "local", graph.UnknownLibrary, "/vendor/libleft.so"},
		{"right", "local", graph.StaticLibrary, "/vendor/libright.a"},
		{"left", "early", graph.SharedLibrary, "/vendor/libearly.so"},
		{"left", "late", graph.RawName, ""},
		{"wrapped", "everywhere", graph.InterfaceLibrary, ""},
	} {
		to := edge(p, tree, c.from, c.to).To
		equal(p, c.from+" links "+c.to, fmt.Sprint(to.Type, " ", to.File), fmt.Sprint(c.kind, " ", c.file))
	}
}

func checkTargets(p *project, tree *cmakeparse.Tree) {
	var own []string
	for _, target := range tree.Graph.Targets() {
		if !target.Imported && !target.Type.IsRaw() {
			own = append(own, target.Name)
			equal(p, target.Name+" has the plain signature", target.PlainSignature, target.Name == "untyped")
		}
	}
	equal(p, "targets", own, strings.Fields("base archive objects headers untyped legacy raw expr direct reset left deep right wrapped"))
	equal(p, "alias", tree.Graph.Find("ns::base"), tree.Graph.Find("base"))
	equal(p, "type from BUILD_SHARED_LIBS", tree.Graph.Find("untyped").Type, graph.SharedLibrary)
	equal(p, "file", tree.Graph.Find("reset").File, p.build+"/libother.a")
	equal(p, "directory", tree.Graph.Find("deep").Dir, p.source+"/left/deep")
}

func checkStacks(p *project, tree *cmakeparse.Tree) {
	const macro = "target_link_libraries cmake/wrappers.cmake:2 < link_it "
	for _, c := range [][3]string{
		{"headers", "base", "target_link_libraries CMakeLists.txt:23"},
		{"expr", "yes", "target_link_libraries CMakeLists.txt:34"},
		{"early", "dl", "set_target_properties CMakeLists.txt:17"},
		{"deep", "pthread", "link_libraries left/CMakeLists.txt:5"},
		{"deep", "left", macro + "left/deep/CMakeLists.txt:3"},
		{"left", "local", macro + "cmake/wrappers.cmake:9 < make_library left/CMakeLists.txt:6"},
		{"raw", "after_right", macro + "cmake/wrappers.cmake:15 < add_from_function CMakeLists.txt:50"},
		{"wrapped", "everywhere", macro + "cmake/wrappers.cmake:9 < make_library CMakeLists.txt:53"},
	} {
		equal(p, c[0]+" links "+c[1], spell(tree, edge(p, tree, c[0], c[1]).Stack), c[2])
	}
}

func TestIndirectCallsAndLateExpressions(t *testing.T) {
	each(t, func(p *project) {
		p.needs("3.24")
		p.start(`add_library(lib STATIC lib.c)
add_library(objects OBJECT lib.c)
add_library(iface INTERFACE)
add_executable(app main.c)
cmake_language(DEFER CALL target_link_libraries app PRIVATE dl)
cmake_language(EVAL CODE "target_link_libraries(app PRIVATE m)")
cmake_language(CALL target_link_libraries app PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,lib> iface)
target_link_libraries(iface INTERFACE $<TARGET_OBJECTS:objects> $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:rt>)
add_link_options(-Wl,-z,defs)`)
		tree := p.load()
		equal(p, "app", edges(tree, "app"), "PRIVATE m, PRIVATE lib, PRIVATE iface, PRIVATE dl")
		equal(p, "iface", edges(tree, "iface"), "INTERFACE objects objects, INTERFACE rt conditional")
		equal(p, "evaluated code", spell(tree, edge(p, tree, "app", "m").Stack[:1]), "target_link_libraries CMakeLists.txt:8")
		equal(p, "deferred call", spell(tree, edge(p, tree, "app", "dl").Stack), "target_link_libraries CMakeLists.txt:7")
		equal(p, "option call is kept", slices.ContainsFunc(tree.Calls, func(call cmakeparse.Call) bool {
			return call.Stack[0].Line == 11 && slices.Equal(call.Args, []string{"-Wl,-z,defs"})
		}), true)
	}, ninja)
}

const byConfig = libraryAndProgram + "\ntarget_link_libraries(app PRIVATE debug m optimized dl)"

func TestMultiConfig(t *testing.T) {
	each(t, func(p *project) {
		p.start(byConfig, "-DCMAKE_DEFAULT_BUILD_TYPE=Release")
		for _, off := range []bool{true, false} {
			for wanted, config := range map[string]string{"": "Release", "debug": "Debug", "RelWithDebInfo": "RelWithDebInfo"} {
				tree := p.loadWith(cmakeparse.Options{Config: wanted, NoConfigure: off})
				library := map[bool]string{true: "m", false: "dl"}[config == "Debug"]
				app := p.product(tree, "app")
				equal(p, "config", tree.Config, config)
				equal(p, "stale", tree.Stale, false)
				equal(p, "output", app.Output, p.build+"/"+config+"/app")
				equal(p, "units", len(app.Units), 1)
				equal(p, "line has "+library, slices.Contains(app.Link.Args, "-l"+library), true)
				if !off {
					equal(p, "edges", edges(tree, "app"), "PRIVATE lib, PRIVATE "+library)
				}
			}
			p.refuses(cmakeparse.Options{Config: "Fast", NoConfigure: off}, `no configuration "Fast"`)
		}
		equal(p, "runs", p.runs, 1)
	}, multiConfig)
}

func TestBuildTypeSetByTheProject(t *testing.T) {
	each(t, func(p *project) {
		p.write("sub/CMakeLists.txt", "set(CMAKE_BUILD_TYPE Release)\nadd_library(in_sub SHARED ../lib.c)\n")
		p.start("set(CMAKE_BUILD_TYPE Debug)\nadd_subdirectory(sub)\n" + byConfig)
		for _, options := range []cmakeparse.Options{noConfigure, {}} {
			tree := p.loadWith(options)
			equal(p, "config", tree.Config, "Debug")
			equal(p, "output", p.product(tree, "app").Output, p.build+"/app")
			equal(p, "output", p.product(tree, "in_sub").Output, p.build+"/sub/libin_sub.so")
		}
		equal(p, "edges", edges(p.load(), "app"), "PRIVATE lib, PRIVATE m")
	}, ninja, makefiles)
}
