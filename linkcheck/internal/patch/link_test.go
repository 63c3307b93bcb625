package patch

import (
	"testing"

	"linkgraph/graph"
)

func TestAddLink(t *testing.T) {
	const head = "add_library(a a.c)\n"
	tests := []struct {
		name, text, want string
		line             string // of the existing link call
		scope            graph.Visibility
		plain            bool
	}{
		{name: "no call", want: "target_link_libraries(a PRIVATE m)\n"},
		{"same scope", "target_link_libraries(a PRIVATE x PUBLIC y) # why\n", "target_link_libraries(a PRIVATE x m PUBLIC y) # why\n", "2", graph.Private, false},
		{"one item a line", "target_link_libraries(a PRIVATE\r\n\tx # why\r\n)\r\n", "target_link_libraries(a PRIVATE\r\n\tx # why\r\n\tm\r\n)\r\n", "2", graph.Private, false},
		{"closed on the item's line", "target_link_libraries(a PRIVATE\n  x)\n", "target_link_libraries(a PRIVATE\n  x\n  m)\n", "2", graph.Private, false},
		{"other scope, no final newline", "TARGET_LINK_LIBRARIES(a PUBLIC x) # why", "TARGET_LINK_LIBRARIES(a PUBLIC x) # why\nTARGET_LINK_LIBRARIES(a PRIVATE m)", "2", graph.Private, false},
		{"long comment", "target_link_libraries(a PUBLIC x) #[[ a\nb ]]\n", "target_link_libraries(a PUBLIC x) #[[ a\nb ]]\ntarget_link_libraries(a PRIVATE m)\n", "2", graph.Private, false},
		{"conditional call", "if(X)\ntarget_link_libraries(a PRIVATE x)\nendif()\n", "target_link_libraries(a PRIVATE m)\nif(X)\ntarget_link_libraries(a PRIVATE x)\nendif()\n", "3", graph.Private, false},
		{"name in a variable", "target_link_libraries(${T} PRIVATE x)\n", "target_link_libraries(${T} PRIVATE x m)\n", "2", graph.Private, false},
		{"plain", "target_link_libraries(a x)\n", "target_link_libraries(a x m)\n", "2", graph.Private, true},
		{"plain interface", "target_link_libraries(a x)\n", "target_link_libraries(a x)\nset_property(TARGET a APPEND PROPERTY INTERFACE_LINK_LIBRARIES m)\n", "2", graph.Interface, true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			p := newProject(head + test.text)
			p.a.PlainSignature = test.plain
			if test.line != "" {
				p.link("x", test.line)
			}
			p.wantText(t, head+test.want, AddLink{Target: p.a, Visibility: test.scope, Item: "m"})
		})
	}
}

func TestAddLinkAfterStaysInTheBranch(t *testing.T) {
	const head = "\ufeffadd_library(a a.c)\r\nif(X)\r\nelse()\r\n\ttarget_link_libraries(a PRIVATE x)\r\n"
	p := newProject(head + "endif()")
	change := AddLink{p.a, graph.Interface, "$<LINK_ONLY:x>", p.link("x", "4").Stack}
	p.wantText(t, head+"\ttarget_link_libraries(a INTERFACE $<LINK_ONLY:x>)\r\nendif()", change, change)
}

func TestAddLinkOnImportedTarget(t *testing.T) {
	const added = "set_property(TARGET a APPEND PROPERTY INTERFACE_LINK_LIBRARIES m)\n"
	for text, want := range map[string]string{
		"find_package(A REQUIRED)\n": added,
		"find_package(A)\n":          "if(TARGET a)\n  " + added + "endif()\n",
	} {
		p := newProject(text)
		p.files["/sdk/AConfig.cmake"] = "add_library(a SHARED IMPORTED)"
		p.a.Imported, p.a.Defined = true, p.stack("/sdk/AConfig.cmake:1", "1")
		p.wantText(t, text+want, AddLink{Target: p.a, Visibility: graph.Public, Item: "m"})
	}
}

func TestQuoting(t *testing.T) {
	for value, want := range map[string]string{
		"":                 `""`,
		"/my libs/x (1).a": `"/my libs/x (1).a"`,
		`a"b\c#`:           `"a\"b\\c#"`,
		"$ORIGIN;/lib":     `"$ORIGIN;/lib"`,
		"${ORIGIN}/lib":    `"\${ORIGIN}/lib"`,
		"${CMAKE_DL_LIBS}": "${CMAKE_DL_LIBS}",
		"x${":              `"x\${"`,
	} {
		if got := quote(value); got != want {
			t.Errorf("quote(%q) = %s, want %s", value, got, want)
		}
	}
}
