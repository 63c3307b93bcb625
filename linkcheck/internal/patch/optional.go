package patch

import (
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
)

// A fix is verified in one configuration, but must not break the others. So a new edge to a target that
// an option can take away is written to vanish with it.

const linkOnly = "$<LINK_ONLY:"

// linkedName returns the name in an item that is one, or is one under $<LINK_ONLY:...>.
func linkedName(item string) string {
	if inner, ok := strings.CutPrefix(item, linkOnly); ok {
		return strings.TrimSuffix(inner, ">")
	}
	return item
}

// guard returns the item to write for a new edge of a target at a place. If needs is
// not nil, the command must also go under if(TARGET needs).
func (e *Editor) guard(item string, from *graph.Target, place graph.Stack) (written string, needs *graph.Target) {
	if e.tree.Graph == nil {
		return item, nil
	}
	name := linkedName(item)
	to := e.tree.Graph.Find(name)
	if to == nil || to.Type.IsRaw() || e.surelyExists(to, slices.Concat(e.conditionsOf(place), e.conditionsOf(from.Defined), e.given())) {
		return item, nil
	}
	// An export gives no namespace to a name inside a generator expression, so it would lose the edge.
	if !to.Imported && e.isExported(from) {
		if e.definedBefore(to, place) || e.definedBefore(to, from.Defined) {
			return item, to
		}
		return item, nil
	}
	written = "$<TARGET_NAME_IF_EXISTS:" + name + ">"
	if name != item {
		written = linkOnly + written + ">"
	}
	return written, nil
}

// surelyExists reports whether a target is there whenever some conditions hold: it is defined under no
// others, or the project already links it by name under no others.
func (e *Editor) surelyExists(target *graph.Target, given conditions) bool {
	for _, name := range append([]string{target.Name}, target.Aliases...) {
		if slices.Contains(given, "TARGET "+strings.ToUpper(name)) {
			return true
		}
	}
	return e.conditionsOf(target.Defined).impliedBy(given) || slices.ContainsFunc(e.tree.Graph.To(target), func(edge *graph.Edge) bool {
		return e.namesOutright(edge) && append(e.conditionsOf(edge.Stack), e.conditionsOf(edge.From.Defined)...).impliedBy(given)
	})
}

// namesOutright is false for an edge from a variable or a generator expression, which may hide a condition.
func (e *Editor) namesOutright(edge *graph.Edge) bool {
	return !strings.Contains(linkedName(edge.Item), "$<") && slices.ContainsFunc(edge.Stack, func(frame graph.Frame) bool {
		c, ok := e.callAt(frame)
		return ok && indexOf(c.Command, edge.Item) >= 0
	})
}

func (e *Editor) isExported(target *graph.Target) bool {
	return slices.ContainsFunc(e.tree.Calls, func(executed build.Call) bool {
		command, args := executed.Stack[0].Command, strings.Split(strings.Join(executed.Args, ";"), ";")
		return (command == "export" || command == "install" && slices.Contains(args, "EXPORT")) && slices.Contains(args, target.Name)
	})
}

// definedBefore reports whether CMake knows a target by the time that it runs a stack.
func (e *Editor) definedBefore(target *graph.Target, stack graph.Stack) bool {
	ran := func(stack graph.Stack) int {
		return slices.IndexFunc(e.tree.Calls, func(executed build.Call) bool { return slices.Equal(executed.Stack, stack) })
	}
	defined := ran(target.Defined)
	return defined >= 0 && defined < ran(stack)
}
