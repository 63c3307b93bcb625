package lookup

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/fspath"
)

// Commands searches the commands that CMake ran.
type Commands struct {
	plan   *build.Plan
	routes *Routes
}

// Blame points at an item of a command, or at the scope keyword before it.
type Blame struct {
	Stack   graph.Stack
	Item    string
	Keyword bool
	Label   string
}

// FlagSource is the command by which a flag reaches a target.
type FlagSource struct {
	Blame
	// Owner is the target that the command sets it on, or nil for a directory or a variable.
	Owner *graph.Target
	// Value is the argument that follows, which for a variable or property is what it is set to.
	Value string
	// Route leads to Owner, if that is another target.
	Route graph.Path
}

// SourceOf finds the command that gives a target a flag containing text. The stack is empty if none does.
func (c *Commands) SourceOf(target *graph.Target, text string) FlagSource {
	closure := c.routes.Closure(target)
	for _, item := range closure.Targets {
		if item.Type == graph.RawFlag && strings.Contains(item.Name, text) {
			route := closure.Path(item)
			edge := route[len(route)-1]
			return FlagSource{Blame: Blame{Stack: edge.Stack, Item: edge.Item}, Owner: edge.From, Route: route[:len(route)-1]}
		}
	}
	var found FlagSource
	for _, call := range c.plan.Calls {
		command := call.Stack[0].Command
		at := slices.IndexFunc(call.Args, func(arg string) bool { return strings.Contains(arg, text) })
		if at < 0 || strings.HasPrefix(command, "add_custom_") || strings.HasSuffix(command, "link_libraries") || command == "install" || command == "configure_file" {
			continue
		}
		source := FlagSource{Blame: Blame{Stack: call.Stack, Item: call.Args[at]}, Owner: c.OwnerOf(call)}
		if at+1 < len(call.Args) {
			source.Value = call.Args[at+1]
		}
		switch {
		case source.Owner == target:
			return source
		case source.Owner != nil && closure.Has(source.Owner) && ScopeBefore(call.Args[:at]) != graph.Private:
			found = source
			found.Route = closure.Path(source.Owner)
		// A variable's later assignments repeat the flag, so the first is the one that adds it.
		case source.Owner == nil && found.Stack == nil && c.Reaches(call, target):
			found = source
		}
	}
	return found
}

// OwnerOf returns the target on which a command sets something, or nil.
func (c *Commands) OwnerOf(call build.Call) *graph.Target {
	switch command := call.Stack[0].Command; {
	case command == "set_property" && len(call.Args) > 1:
		return c.plan.Graph.Find(call.Args[1])
	case command == "set_target_properties" || strings.HasPrefix(command, "target_"):
		return c.plan.Graph.Find(call.Args[0])
	}
	return nil
}

// ScopeBefore returns the scope that is in force after these arguments.
func ScopeBefore(args []string) graph.Visibility {
	for _, arg := range slices.Backward(args) {
		if scope := graph.Visibility(arg); scope == graph.Private || scope == graph.Public || scope == graph.Interface {
			return scope
		}
	}
	return graph.Private
}

// Reaches reports whether a directory-level command of the project ran in the target's directory or above.
func (c *Commands) Reaches(call build.Call, target *graph.Target) bool {
	listfile, inner := call.Stack[len(call.Stack)-1].File, call.Stack[0].File
	return fspath.Within(filepath.Dir(listfile), target.Dir) && !strings.Contains(inner, "/share/cmake")
}

// Inherited says through which edges a flag came, if it came through any.
func (s FlagSource) Inherited(what string) string {
	if len(s.Route) == 0 {
		return ""
	}
	return what + " is inherited: " + Chain(s.Route)
}
