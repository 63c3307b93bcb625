package settings

import (
	"path/filepath"
	"regexp"
)

// ConfigFor returns Config if the tree has configurations to choose from, and otherwise "". The
// file is shared by people whose trees differ.
func (s *Settings) ConfigFor(buildDir string) string {
	if s.Config != "" && cacheValue(buildDir, "CMAKE_GENERATOR") == "Ninja Multi-Config" {
		return s.Config
	}
	return ""
}

// cacheValue reads the cache itself, since the settings say how the tree is to be loaded. Whatever is
// wrong with the cache is reported then.
func cacheValue(buildDir, name string) string {
	if buildDir == "" {
		return ""
	}
	cache, _ := readRegular(filepath.Join(buildDir, "CMakeCache.txt"))
	if match := regexp.MustCompile(`(?m)^` + name + `:\w+=([^\r\n]+)`).FindSubmatch(cache); match != nil {
		return string(match[1])
	}
	return ""
}
