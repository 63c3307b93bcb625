package patch

import (
	"testing"

	"linkgraph/graph"
	"linkgraph/graph/build"
)

func TestConditionKeepsTheOldCommand(t *testing.T) {
	const text = "project(p)\r\n  target_link_libraries(net PRIVATE log)\r\n"
	stack := graph.Stack{{File: "/src/CMakeLists.txt", Line: 2, Command: linkLibraries}}
	for _, c := range []struct{ item, want string }{
		{"zip", "  if(A)\r\n    target_link_libraries(net PRIVATE zip)\r\n  else()\r\n    target_link_libraries(net PRIVATE log)\r\n  endif()\r\n"},
		{"", "  if(NOT (A))\r\n    target_link_libraries(net PRIVATE log)\r\n  endif()\r\n"},
	} {
		editor := NewEditor(&build.Plan{SourceDir: "/src", BuildDir: "/build"}, func(string) (string, error) { return text, nil })
		editor.Condition = "A"
		fix, _ := editor.Fix("replace", ReplaceItem{Stack: stack, Old: "log", New: c.item})
		if got := Apply(text, fix.Edits); got != "project(p)\r\n"+c.want {
			t.Errorf("with %q for log:\n%s", c.item, got)
		}
	}
}
