package patch

import (
	"slices"
	"strings"

	"linkgraph/graph"
)

// asWritten returns how a command spells the argument that CMake expanded to item: "${FLAGS}", say.
// With inList it also accepts an argument that expanded to more. It returns item if it cannot tell.
// The trace has one argument for each one written, so the two line up.
func (e *Editor) asWritten(frame graph.Frame, item string, inList bool) string {
	c, ok := e.callAt(frame)
	if !ok || item == "" || indexOf(c.Command, item) >= 0 {
		return item
	}
	for _, traced := range e.tree.Calls {
		if traced.Stack[0] != frame || len(traced.Args) != len(c.Args) {
			continue
		}
		if at := slices.IndexFunc(traced.Args, func(arg string) bool {
			return arg == item || inList && slices.Contains(strings.Split(arg, ";"), item)
		}); at >= 0 {
			return c.Args[at].Value
		}
	}
	return item
}

// asWrittenAlone is asWritten for an edit, which must not take other items with it.
func (e *Editor) asWrittenAlone(stack graph.Stack, item string) string {
	if len(stack) == 0 {
		return item
	}
	return e.asWritten(stack[0], item, false)
}
