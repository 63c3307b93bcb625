package patch

import (
	"strings"
	"testing"

	"linkgraph/graph"
	"linkgraph/graph/build"
)

func (p *project) defineX(frames ...string) *graph.Target {
	x := &graph.Target{Name: "x", Type: graph.StaticLibrary, Defined: p.stack(frames...)}
	p.tree.Graph.AddTarget(x)
	return x
}

func TestEdgeToOptionalTarget(t *testing.T) {
	const a, x, sub = "add_library(a a.c)\n", "add_library(x x.c)\n", "/p/libs/x/CMakeLists.txt"
	tests := []struct {
		name, text, aLine, xFrame string
		guarded                   bool
	}{
		{"option", a + "if(X)\n" + x + "endif()\n", "1", "3", true},
		{"same block", "if(X)\n" + x + a + "endif()\n", "3", "2", false},
		{"same test", "if(X)\n" + x + "endif()\nif(Y AND X)\n" + a + "endif()\n", "5", "2", false},
		{"weaker test", "if(X)\n" + x + "endif()\nif(Y OR Z AND X)\n" + a + "endif()\n", "5", "2", true},
		{"tested for", "if(X)\n" + x + "endif()\nif(TARGET x)\n" + a + "endif()\n", "5", "2", false},
		{"every branch", a + "if(X)\n" + x + "elseif(Y)\nmessage(FATAL_ERROR no)\nelse()\n" + x + "endif()\n", "1", "7", false},
		{"one branch", a + "if(X)\nmessage(STATUS no)\nelse()\n" + x + "endif()\n", "1", "5", true},
		{"defined once", a + "if(NOT TARGET x)\n" + x + "endif()\n", "1", "3", false},
		{"early return", a + "if(NOT X)\nreturn()\nendif()\n" + x, "1", "5", true},
		{"both after a return", "if(NOT X)\nreturn()\nendif()\n" + x + a, "5", "4", false},
		{"directory", a + "add_subdirectory(libs/x)\n", "1", sub + ":1", false},
		{"optional directory", a + "if(X)\nadd_subdirectory(${CMAKE_CURRENT_SOURCE_DIR}/libs/x)\nendif()\n", "1", sub + ":1", true},
		{"required package", a + "find_package(X REQUIRED)\n", "1", "2", false},
		{"optional package", a + "find_package(X)\n", "1", "2", true},
		{"found package", "find_package(X)\nif(X_FOUND)\n" + a + "endif()\n", "3", "1", false},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			p := newProject(test.text)
			p.files[sub], p.a.Defined = x, p.stack(test.aLine)
			p.defineX(test.xFrame)
			item := "x"
			if test.guarded {
				item = "$<TARGET_NAME_IF_EXISTS:x>"
			}
			p.wantText(t, strings.Replace(test.text, a, a+"target_link_libraries(a PRIVATE "+item+")\n", 1), AddLink{Target: p.a, Item: "x"})
		})
	}
}

func TestPassingOnAnOptionalTarget(t *testing.T) {
	const head = "add_library(a a.c)\nif(X)\nadd_library(x x.c)\nendif()\n"
	for spelt, item := range map[string]string{"x": "x", "${EXTRA}": "$<TARGET_NAME_IF_EXISTS:x>"} {
		text := head + "target_link_libraries(a PRIVATE " + spelt + ")\n"
		p := newProject(text)
		edge := &graph.Edge{From: p.a, To: p.defineX("3"), Item: "x", Visibility: graph.Private, Stack: p.stack("5")}
		p.tree.Graph.AddEdge(edge)
		p.wantText(t, text+"target_link_libraries(a INTERFACE $<LINK_ONLY:"+item+">)\n", AddLink{p.a, graph.Interface, "$<LINK_ONLY:x>", edge.Stack})
	}
}

func TestExportedEdgeToOptionalTarget(t *testing.T) {
	const head, tail = "if(X)\nadd_library(x x.c)\nendif()\nadd_library(a a.c)\n", "export(TARGETS a)\n"
	p := newProject(head + tail)
	p.a.Defined = p.stack("4")
	p.tree.Calls = []build.Call{{Stack: p.defineX("2").Defined}, {Stack: p.a.Defined}, {Stack: p.stack("5"), Args: []string{"TARGETS", "a"}}}
	p.wantText(t, head+"if(TARGET x)\n  target_link_libraries(a PRIVATE x)\nendif()\n"+tail, AddLink{Target: p.a, Item: "x"})
}
