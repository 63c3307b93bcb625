package cmakeparse

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse/internal/words"
	"linkgraph/graph"
	"linkgraph/graph/build"
)

// tracedExternals finds the properties in which ExternalProject_Add records its folders.
func tracedExternals(calls []build.Call) []build.External {
	var found []build.External
	for _, call := range calls {
		args := call.Args
		if call.Stack[0].Command != "set_property" || len(args) < 5 || args[0] != "TARGET" {
			continue
		}
		property, dir := args[len(args)-2], filepath.Clean(args[len(args)-1])
		if property != "_EP_SOURCE_DIR" && property != "_EP_BINARY_DIR" && property != "_EP_STAMP_DIR" {
			continue
		}
		at := slices.IndexFunc(found, func(e build.External) bool { return e.Name == args[1] })
		if at < 0 {
			caller := slices.IndexFunc(call.Stack, func(f graph.Frame) bool { return f.Command == "externalproject_add" })
			at, found = len(found), append(found, build.External{Name: args[1], Defined: call.Stack[max(caller, 0):]})
		}
		switch property {
		case "_EP_SOURCE_DIR":
			found[at].SourceDir = dir
		case "_EP_BINARY_DIR":
			found[at].BuildDir = dir
		default:
			found[at].StampDir = dir
		}
	}
	return found
}

// inferredExternals finds the configure steps of external projects, which run in their build folders.
func inferredExternals(system *buildSystem) []build.External {
	var found []build.External
	rules := system.rules()
	for _, output := range slices.Sorted(maps.Keys(rules)) {
		name, ok := strings.CutSuffix(filepath.Base(output), "-configure")
		if _, stepped := rules[strings.TrimSuffix(output, "configure")+"mkdir"]; !ok || !stepped {
			continue
		}
		if command := words.Split(rules[output].recipe); len(command) > 1 && command[0] == "cd" {
			entries, _ := ReadCache(command[1])
			found = append(found, build.External{Name: name, SourceDir: entries["CMAKE_HOME_DIRECTORY"], BuildDir: command[1], StampDir: filepath.Dir(output)})
		}
	}
	return found
}
