package cmakeparse

import (
	"path/filepath"
	"strings"

	"linkgraph/graph/build"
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

func (c cache) atLeast(version string) bool { return build.CompareVersions(c.version(), version) >= 0 }

func (c cache) version() string {
	return c["CMAKE_CACHE_MAJOR_VERSION"] + "." + c["CMAKE_CACHE_MINOR_VERSION"] + "." + c["CMAKE_CACHE_PATCH_VERSION"]
}

// ReadCache returns the entries of a build tree's CMakeCache.txt, even if the tree does not configure.
func ReadCache(buildDir string) (map[string]string, error) {
	text, err := newFiles().text(filepath.Join(buildDir, cacheFile))
	if err != nil {
		return nil, err
	}
	return parseCache(text), nil
}
