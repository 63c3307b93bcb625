package patch

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph"
)

// caller finds the call that a one-frame stack from CMake 3.16 leaves out: the one call of the
// enclosing function that names the target, in the target's directory.
func (e *Editor) caller(stack graph.Stack, target *graph.Target) (call, bool) {
	if len(stack) != 1 {
		return call{}, false
	}
	inner, ok := e.callAt(stack[0])
	if !ok {
		return call{}, false
	}
	body := enclosingBody(inner.Command)
	if body == nil || len(body.Args) == 0 {
		return call{}, false
	}
	paths := []string{filepath.Join(target.Dir, "CMakeLists.txt")}
	if len(target.Defined) > 0 {
		paths = append(paths, target.Defined[0].File)
	}
	calls := e.callsIn(paths, func(c *listfile.Command) bool {
		return c.Is(body.Args[0].Value) && indexOf(c, target.Name) >= 0
	})
	if len(calls) > 1 {
		// The others may name it as a dependency.
		calls = slices.DeleteFunc(calls, func(c call) bool { return c.Args[0].Value != target.Name })
	}
	if len(calls) != 1 {
		return call{}, false
	}
	return calls[0], true
}

// fetcher finds the project's line that brings in the dependency where a stack ran. Stacks end at
// their own directory, so the only clue is FetchContent's folder, <name>-src.
func (e *Editor) fetcher(stack graph.Stack) (call, bool) {
	if len(stack) == 0 || e.Owns(stack[len(stack)-1].File) {
		return call{}, false
	}
	for _, folder := range slices.Backward(strings.Split(stack[len(stack)-1].File, "/")) {
		name, ok := strings.CutSuffix(folder, "-src")
		if !ok {
			continue
		}
		if calls := e.callsIn(e.listfiles(), func(c *listfile.Command) bool { return fetches(c, name) }); len(calls) == 1 {
			return calls[0], true
		}
	}
	return call{}, false
}

func fetches(c *listfile.Command, name string) bool {
	for i, arg := range c.Args {
		value := strings.ToLower(arg.Value)
		switch {
		case c.Is("fetchcontent_makeavailable") && value == name,
			c.Is("add_subdirectory") && i == 0 && strings.HasPrefix(value, "${"+name+"_source_dir}"),
			c.Is("cpmaddpackage") && i > 0 && c.Args[i-1].Value == "NAME" && value == name:
			return true
		}
	}
	return false
}

// listfiles returns the files that the tree is known to have run, and those that they include by path.
func (e *Editor) listfiles() []string {
	paths := []string{filepath.Join(e.tree.SourceDir, "CMakeLists.txt")}
	if len(e.tree.Listfiles) > 0 {
		return append(paths, e.tree.Listfiles...)
	}
	for _, stack := range e.stacks() {
		for _, frame := range stack {
			paths = append(paths, frame.File)
		}
	}
	for _, c := range e.callsIn(paths, func(c *listfile.Command) bool { return c.Is("include", "add_subdirectory") && len(c.Args) > 0 }) {
		if path := c.Args[0].Value; !hasVariable(c.Args[0]) {
			if c.Is("add_subdirectory") {
				path += "/CMakeLists.txt"
			}
			paths = append(paths, filepath.Join(filepath.Dir(c.path), path))
		}
	}
	return paths
}

// callsIn returns the matching calls in the project's own files, outside functions and macros.
func (e *Editor) callsIn(paths []string, matches func(*listfile.Command) bool) []call {
	var calls []call
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if !e.Owns(path) {
			continue
		}
		file, err := e.source(path).parsed()
		if err != nil {
			continue
		}
		for _, c := range file.Commands {
			if matches(c) && enclosingBody(c) == nil {
				calls = append(calls, call{c, filepath.Clean(path), file.Text})
			}
		}
	}
	return calls
}
