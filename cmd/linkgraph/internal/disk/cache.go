package disk

import (
	"path/filepath"
	"regexp"

	"linkgraph/cmakeparse/listfile"
)

// CacheFile marks a build tree.
const CacheFile = "CMakeCache.txt"

// CacheValue reads the cache of a tree that is not loaded yet, or fails to configure. Whatever is wrong
// with the cache gives "", and is reported by the load.
func CacheValue(buildDir, name string) string {
	if buildDir == "" {
		return ""
	}
	cache, _ := Read(filepath.Join(buildDir, CacheFile), listfile.MaxSize)
	if match := regexp.MustCompile(`(?m)^` + name + `:\w+=([^\r\n]+)`).FindSubmatch(cache); match != nil {
		return string(match[1])
	}
	return ""
}

// SourceDir returns the source folder that a tree's cache names, or "".
func SourceDir(buildDir string) string {
	if dir := CacheValue(buildDir, "CMAKE_HOME_DIRECTORY"); dir != "" {
		return filepath.Clean(dir)
	}
	return ""
}
