package cmakeparse

import (
	"path/filepath"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
)

const cacheFile = "CMakeCache.txt"

// cache is CMakeCache.txt. It is read directly, since it must name CMake before any reply exists.
type cache map[string]string

func parseCache(text string) cache {
	entries := cache{}
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		key, value, ok := strings.Cut(strings.TrimSpace(line), "=")
		if !ok || strings.HasPrefix(key, "#") || strings.HasPrefix(key, "//") {
			continue
		}
		if at := strings.LastIndexByte(key, ':'); at >= 0 {
			key = key[:at]
		}
		entries[strings.Trim(key, `"`)] = value
	}
	return entries
}

func (c cache) ninja() bool       { return strings.HasPrefix(c["CMAKE_GENERATOR"], "Ninja") }
func (c cache) multiConfig() bool { return c["CMAKE_GENERATOR"] == "Ninja Multi-Config" }

func (c cache) version() string {
	return c["CMAKE_CACHE_MAJOR_VERSION"] + "." + c["CMAKE_CACHE_MINOR_VERSION"] + "." + c["CMAKE_CACHE_PATCH_VERSION"]
}

// CacheVariableFor returns the variable that holds the longest leading part of a path, and the rest
// of the path. The name is empty if there is none.
func (t *Tree) CacheVariableFor(path string) (name, rest string) {
	best := ""
	consider := func(variable, value string) {
		if value != path && (!fspath.InAny(path, value) || strings.Count(value, "/") < 3) || !filepath.IsAbs(value) {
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

// CacheValue returns an entry of CMakeCache.txt.
func (t *Tree) CacheValue(name string) string { return t.cache[name] }
