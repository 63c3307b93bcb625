package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/fspath"
)

// flagSource is the command by which a flag reaches a target.
type flagSource struct {
	blame
	// owner is the target that the command sets it on, or nil for a directory or a variable.
	owner *graph.Target
	// value is the argument that follows, which for a variable or property is what it is set to.
	value string
	// route leads to owner, if that is another target.
	route graph.Path
}

// sourceOf finds the command that gives a target a flag containing text. The stack is empty if none does.
func (q *inquiry) sourceOf(target *graph.Target, text string) flagSource {
	closure := q.closure(target)
	for _, item := range closure.Targets {
		if item.Type == graph.RawFlag && strings.Contains(item.Name, text) {
			route := closure.Path(item)
			edge := route[len(route)-1]
			return flagSource{blame: itemOf(edge, ""), owner: edge.From, route: route[:len(route)-1]}
		}
	}
	var found flagSource
	for _, call := range q.Plan.Calls {
		command := call.Stack[0].Command
		at := slices.IndexFunc(call.Args, func(arg string) bool { return strings.Contains(arg, text) })
		if at < 0 || strings.HasPrefix(command, "add_custom_") || strings.HasSuffix(command, "link_libraries") || command == "install" {
			continue
		}
		source := flagSource{blame: blame{stack: call.Stack, item: call.Args[at]}, owner: q.ownerOf(call)}
		if at+1 < len(call.Args) {
			source.value = call.Args[at+1]
		}
		switch {
		case source.owner == target:
			return source
		case source.owner != nil && closure.Has(source.owner) && scopeBefore(call.Args[:at]) != graph.Private:
			found = source
			found.route = closure.Path(source.owner)
		// A variable's later assignments repeat the flag, so the first is the one that adds it.
		case source.owner == nil && found.stack == nil && q.reaches(call, target):
			found = source
		}
	}
	return found
}

func (q *inquiry) ownerOf(call build.Call) *graph.Target {
	switch command := call.Stack[0].Command; {
	case command == "set_property" && len(call.Args) > 1:
		return q.graph.Find(call.Args[1])
	case command == "set_target_properties" || strings.HasPrefix(command, "target_"):
		return q.graph.Find(call.Args[0])
	}
	return nil
}

func scopeBefore(args []string) graph.Visibility {
	for _, arg := range slices.Backward(args) {
		if scope := graph.Visibility(arg); scope == graph.Private || scope == graph.Public || scope == graph.Interface {
			return scope
		}
	}
	return graph.Private
}

// reaches reports whether a directory-level command of the project ran in the target's directory or above.
func (q *inquiry) reaches(call build.Call, target *graph.Target) bool {
	listfile, inner := call.Stack[len(call.Stack)-1].File, call.Stack[0].File
	return fspath.Within(filepath.Dir(listfile), target.Dir) && !strings.Contains(inner, "/share/cmake")
}

// inherited says through which edges a flag came, if it came through any.
func (s flagSource) inherited(what string) string {
	if len(s.route) == 0 {
		return ""
	}
	return what + " is inherited: " + chain(s.route)
}
