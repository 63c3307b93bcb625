package cmakeparse

import (
	"iter"
	"path/filepath"
	"strings"

	"linkgraph/graph/build"
)

const cacheFile = "CMakeCache.txt"

// cache is CMakeCache.txt. It is read directly, since it must name CMake before any reply exists.
type cache map[string]string

func parseCache(text string) cache {
	entries := cache{}
	for entry := range cacheEntries(text) {
		entries[entry.name] = entry.value
	}
	return entries
}

type cacheEntry struct {
	name, kind, value string
	// undeclared is set if only the command line has given the entry.
	undeclared bool
}

func cacheEntries(text string) iter.Seq[cacheEntry] {
	return func(yield func(cacheEntry) bool) {
		previous := ""
		for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
			entry := cacheEntry{undeclared: strings.HasPrefix(previous, "//No help, variable specified on the command line")}
			previous = line
			key, value, ok := strings.Cut(strings.TrimSpace(line), "=")
			if !ok || strings.HasPrefix(key, "#") || strings.HasPrefix(key, "//") {
				continue
			}
			if at := strings.LastIndexByte(key, ':'); at >= 0 {
				key, entry.kind = key[:at], key[at+1:]
			}
			entry.name, entry.value = strings.Trim(key, `"`), value
			if !yield(entry) {
				return
			}
		}
	}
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
