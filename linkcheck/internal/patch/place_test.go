package patch

import (
	"testing"

	"linkgraph/graph"
)

func TestWrapperBodyIsLeftAlone(t *testing.T) {
	const head = "function(lib name)\n  add_library(${name} a.c)\n  target_link_libraries(${name} PRIVATE x)\nendfunction()\nlib(a)\n"
	for name, frames := range map[string][]string{"full stack": {"3", "5"}, "one frame": {"3"}} {
		t.Run(name, func(t *testing.T) {
			p := newProject(head + "lib(b a)\n")
			p.wantText(t, head+"target_link_libraries(a PUBLIC x)\nlib(b a)\n", MakePublic{p.link("x", frames...)})
		})
	}
}

func TestWrapperThatMayDefineNothing(t *testing.T) {
	const text = "macro(lib name)\n\tif(TESTS)\n\t\tadd_library(${name} a.c)\n\tendif()\nendmacro()\nlib(a)\n"
	p := newProject(text)
	p.a.Defined = p.stack("3", "6")
	p.wantText(t, text+"if(TARGET a)\n\ttarget_link_libraries(a PRIVATE m)\nendif()\n", AddLink{Target: p.a, Item: "m"})
}

func TestLoops(t *testing.T) {
	const added = "target_link_libraries(a PUBLIC x)\n"
	tests := []struct{ name, text, want string }{
		{"nested", "foreach(t a b)\nwhile(X)\ntarget_link_libraries(${t} PRIVATE x)\nendwhile()\nendforeach()\n", added},
		{"leaves a branch", "foreach(t a b)\n  if(X)\n    target_link_libraries(${t} PRIVATE x)\n  endif()\nendforeach()\n", "if(TARGET a)\n  " + added + "endif()\n"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			p := newProject(test.text)
			edge := p.link("x", "3")
			p.wantText(t, test.text+test.want, MakePublic{edge})
			p.wantRefusal(t, "mend: remove x at CMakeLists.txt:3", ReplaceItem{edge.Stack, "x", ""})
		})
	}
}

func TestFileIncludedForSeveralTargets(t *testing.T) {
	p := newProject("include(common.cmake)\ninclude(common.cmake)\n")
	p.files["/p/common.cmake"] = "target_link_libraries(${T} PRIVATE x)\n"
	p.link("x", "/p/common.cmake:1", "2")
	p.wantText(t, "include(common.cmake)\ntarget_link_libraries(a PUBLIC x)\ninclude(common.cmake)\n", MakePublic{p.link("x", "/p/common.cmake:1", "1")})
}

func TestForeignFilesAreLeftAlone(t *testing.T) {
	for _, path := range []string{"/sdk/x.cmake", "/p-other/x.cmake", "/p/out/x.cmake", "/p/_deps/x.cmake"} {
		p := newProject("include(x)\n")
		p.files[path] = "target_link_libraries(a PRIVATE x)\n"
		p.wantText(t, "include(x)\ntarget_link_libraries(a PUBLIC x)\n", MakePublic{p.link("x", path+":1", "1")})
		p.wantRefusal(t, "mend: add target_link_libraries(a PUBLIC x)", MakePublic{p.link("x", path+":1")})
	}
}

func TestFetchedTarget(t *testing.T) {
	const text, path = "FetchContent_MakeAvailable(other)\nFetchContent_MakeAvailable(Dep)\n", "/p/out/_deps/dep-src/CMakeLists.txt"
	p := newProject(text)
	p.files[path] = "target_link_libraries(a PRIVATE x)\n"
	edge := p.link("x", path+":1")
	p.wantText(t, text+"set_property(TARGET a APPEND PROPERTY INTERFACE_LINK_LIBRARIES x)\n", AddLink{p.a, graph.Interface, "x", edge.Stack})
	if got := p.editor().Site(edge.Stack); got != p.stack("2")[0] {
		t.Errorf("Site = %v", got)
	}
}

func TestInSourceBuild(t *testing.T) {
	p := newProject("target_link_libraries(a PRIVATE x)")
	p.tree.BuildDir = p.tree.SourceDir
	p.wantText(t, "target_link_libraries(a PUBLIC x)", MakePublic{p.link("x", "1")})
}

func TestOneUnsafeChangeRefusesAll(t *testing.T) {
	p := newProject("target_link_libraries(a PRIVATE x)\n")
	moved := graph.Stack{{File: top, Line: 1, Command: "add_library"}}
	p.wantRefusal(t, "mend: add target_link_libraries(a PUBLIC x); add target_link_libraries(a PRIVATE m)",
		MakePublic{p.link("x", "1")}, AddLink{p.a, graph.Private, "m", moved})
}
