package cmakeparse

import (
	"path/filepath"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/cmakeparse/internal/genex"
)

// CacheVariableFor returns the variable that holds the longest leading part of a path, and the rest
// of the path. The name is empty if there is none.
func (t *Tree) CacheVariableFor(path string) (name, rest string) {
	best := ""
	consider := func(variable, value string) {
		if value != path && (!fspath.Within(path, value) || strings.Count(value, "/") < 3) || !filepath.IsAbs(value) {
			return
		}
		if len(value) > len(best) || len(value) == len(best) && variable < name {
			name, best = variable, value
		}
	}
	for variable, value := range t.cache {
		if !strings.HasPrefix(variable, "CMAKE_") && !strings.HasPrefix(variable, "_") {
			consider(variable, value)
		}
	}
	return name, path[len(best):]
}

// CMakeAtLeast reports whether the tree's CMake has this version or a later one.
func (t *Tree) CMakeAtLeast(version string) bool {
	return genex.CompareVersions(t.CMakeVersion, version) >= 0
}
