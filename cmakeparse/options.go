package cmakeparse

import (
	"slices"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/cmakeparse/internal/trace"
	"linkgraph/graph"
	"linkgraph/graph/build"
)

// offeredOptions returns the Boolean entries of a run's cache that the project's own listfiles declare and do not force.
func (t *buildTree) offeredOptions(cacheText string, definitions []trace.Definition) []build.Option {
	values := cache{}
	for entry := range cacheEntries(cacheText) {
		// An option that is hidden is INTERNAL, or has no entry.
		if entry.kind == "BOOL" {
			values[entry.name] = entry.value
		}
	}
	var options []build.Option
	declared, forced := map[string]bool{}, map[string]bool{}
	for _, d := range definitions {
		value, isBoolean := values[d.Name]
		inDependent := slices.ContainsFunc(d.Stack[1:], func(f graph.Frame) bool { return f.Command == trace.DependentOption })
		if !isBoolean || inDependent || !t.isOwnListfile(d.Stack[0].File) {
			continue
		}
		forced[d.Name] = forced[d.Name] || d.Forced
		if !declared[d.Name] {
			declared[d.Name] = true
			options = append(options, build.Option{Name: d.Name, On: build.IsTrue(value), Defined: d.Stack})
		}
	}
	return slices.DeleteFunc(options, func(o build.Option) bool { return forced[o.Name] })
}

// isOwnListfile holds for neither CMake's modules, an installed package's files nor a download.
func (t *buildTree) isOwnListfile(path string) bool {
	if fspath.InAny(path, t.buildDir) && !fspath.InAny(t.sourceDir, t.buildDir) || fspath.InAny(path, t.cache["CMAKE_ROOT"]) {
		return false
	}
	// The top CMakeLists.txt may be in a subfolder of the project, as in build/cmake.
	return fspath.InAny(path, t.sourceDir) || !strings.HasPrefix(path, "/usr/") && !strings.Contains(path, "/lib/cmake/")
}
