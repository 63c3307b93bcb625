package patch

import (
	"testing"

	"linkgraph/graph"
	"linkgraph/graph/build"
)

func TestMakePublic(t *testing.T) {
	for args, want := range map[string]string{
		"a PRIVATE x":                        "a PUBLIC x",
		"a LINK_PRIVATE x":                   "a LINK_PUBLIC x",
		"a PRIVATE \"x\" y":                  "a PRIVATE y PUBLIC \"x\"",
		"a PUBLIC z PRIVATE y x":             "a PUBLIC z x PRIVATE y",
		"a PRIVATE debug x optimized y":      "a PRIVATE optimized y PUBLIC debug x",
		"a\n  PRIVATE x y\n":                 "a\n  PRIVATE y\n  PUBLIC x\n",
		"a\n\tPRIVATE\n\t\tx\n\t\ty # why\n": "a\n\tPRIVATE\n\t\ty # why\n\tPUBLIC\n\t\tx\n",
		"a PRIVATE ${LIBS}":                  "a PRIVATE ${LIBS})\ntarget_link_libraries(a PUBLIC x",
	} {
		p := newProject("target_link_libraries(" + args + ")\n")
		p.wantText(t, "target_link_libraries("+want+")\n", MakePublic{p.link("x", "1")})
	}
}

func TestMakePublicKeepsAPathInItsVariable(t *testing.T) {
	const text = "target_link_libraries(a PRIVATE y ${X_LIBRARY})\n"
	p := newProject(text)
	p.link("y", "1")
	p.wantText(t, text+"target_link_libraries(a PUBLIC ${X_LIBRARY})\n", MakePublic{p.link("/lib/libx.so", "1")})
}

func TestChangesToOneCallCombine(t *testing.T) {
	p := newProject("target_link_libraries(a PRIVATE x y z)\nadd_link_options(-s)\nset(B 1)\n")
	p.wantText(t, "target_link_libraries(a PRIVATE z PUBLIC x y)\ntarget_link_libraries(a INTERFACE m)\nset(B 2)\n",
		MakePublic{p.link("x", "1")}, MakePublic{p.link("y", "1")}, AddLink{p.a, graph.Interface, "m", p.stack("1")},
		RemoveFlag{p.stack("2"), "-s"}, ReplaceItem{p.stack("3"), "1", "2"})
}

func TestRescopeOption(t *testing.T) {
	p := newProject("target_link_options(a BEFORE PUBLIC -x -y)\n")
	p.wantText(t, "target_link_options(a BEFORE PUBLIC -y PRIVATE -x)\n", Rescope{p.stack("1"), "-x", graph.Private})
	p.wantRefusal(t, "mend: make -z PRIVATE at CMakeLists.txt:1", Rescope{p.stack("1"), "-z", graph.Private})
}

func TestReplaceItem(t *testing.T) {
	tests := []struct{ text, with, want string }{
		{"target_link_libraries(x PRIVATE xx x)", "y z", "target_link_libraries(x PRIVATE xx \"y z\")"},
		{"target_link_libraries(a \"x\")", "y", "target_link_libraries(a \"y\")"},
		{"target_link_libraries(a PRIVATE x PUBLIC y)", "", "target_link_libraries(a PUBLIC y)"},
		{"target_link_libraries(a\r\n x\r\n y\r\n)", "", "target_link_libraries(a\r\n y\r\n)"},
		{"  target_link_libraries(a PRIVATE debug x) # why\n", "", "  # why\n"},
		{"target_link_libraries(a # why\n  x)\n", "", "target_link_libraries(a # why\n  )\n"},
	}
	for _, test := range tests {
		p := newProject(test.text)
		p.wantText(t, test.want, ReplaceItem{p.stack("1"), "x", test.with})
	}
}

func TestRemoveFlag(t *testing.T) {
	for text, want := range map[string]string{
		`set(F "${F} -s -static")`:          `set(F "${F} -static")`,
		`set(F "-s -x -s")`:                 `set(F "-x")`,
		"\ufeffset(F \"${F} -s\")\r\nf()":   "\ufefff()",
		`set(F -s)`:                         `set(F "")`,
		`set(F "-s" CACHE STRING "use -s")`: `set(F "" CACHE STRING "use -s")`,
		`set(F [[-x;-s]])`:                  `set(F [[-x]])`,
		`string(APPEND F " -s -x")`:         `string(APPEND F " -x")`,
		"string(APPEND F \" -s\")\n":        "",
		"add_link_options(-s -x)":           "add_link_options(-x)",
		"add_link_options(-Xlinker -s)\n":   "",
	} {
		p := newProject(text)
		p.wantText(t, want, RemoveFlag{p.stack("1"), "-s"})
	}
	p := newProject("add_link_options(-static)")
	p.wantRefusal(t, "mend: remove -s at CMakeLists.txt:1", RemoveFlag{p.stack("1"), "-s"})
}

func TestAddLinkOption(t *testing.T) {
	p := newProject("add_library(a a.c)\n")
	p.wantText(t, "add_library(a a.c)\ntarget_link_options(a PRIVATE \"SHELL:-z defs\")\n", AddLinkOption{p.a, graph.Private, "SHELL:-z defs"})
}

func TestSetProperty(t *testing.T) {
	const head, on = "add_library(a a.c)\n", "set_target_properties(a PROPERTIES P ON)\n"
	const shared = "set_target_properties(a b PROPERTIES P OFF)\n"
	for text, want := range map[string]string{"": on, "set_target_properties(a PROPERTIES P OFF)\n": on, shared: shared + on} {
		p := newProject(head + text)
		if text != "" {
			p.tree.Calls = []build.Call{{Args: []string{"a", "PROPERTIES", "P", "OFF"}, Stack: p.stack("2")}}
		}
		p.wantText(t, head+want, SetProperty{p.a, "P", "ON"})
	}
}
