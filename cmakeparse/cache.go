package cmakeparse

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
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

// openTree reads the cache and refuses a tree that cannot be analysed.
func openTree(files *files, dir string) (*Tree, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, cacheFile)
	text, err := files.text(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not a CMake build tree: it has no %s", dir, cacheFile)
	} else if err != nil {
		return nil, err
	}
	c := parseCache(text)
	for _, key := range []string{"CMAKE_HOME_DIRECTORY", "CMAKE_CACHEFILE_DIR", "CMAKE_GENERATOR", "CMAKE_COMMAND", "CMAKE_CACHE_MAJOR_VERSION"} {
		if c[key] == "" {
			return nil, fmt.Errorf("%s is damaged: it has no %s", path, key)
		}
	}
	t := &Tree{
		SourceDir: filepath.Clean(c["CMAKE_HOME_DIRECTORY"]), BuildDir: filepath.Clean(c["CMAKE_CACHEFILE_DIR"]),
		CMakeVersion: c.version(), cache: c, files: files,
	}
	if !sameFile(files.root+dir, files.root+t.BuildDir) {
		return nil, fmt.Errorf("%s was moved or copied from %s; CMake cannot use it here, so configure it again", dir, t.BuildDir)
	}
	top := filepath.Join(t.SourceDir, "CMakeLists.txt")
	if info, err := files.stat(top); err != nil {
		return nil, fmt.Errorf("the sources of %s were moved or deleted: %w", dir, err)
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", top)
	}
	return t, t.checkSupported()
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

var foreignFormats = map[string]string{
	"Darwin": "Mach-O", "iOS": "Mach-O", "tvOS": "Mach-O", "watchOS": "Mach-O", "visionOS": "Mach-O",
	"Windows": "PE", "WindowsStore": "PE", "CYGWIN": "PE", "MSYS": "PE",
	"Emscripten": "WebAssembly", "WASI": "WebAssembly", "AIX": "XCOFF",
}

func (t *Tree) checkSupported() error {
	if generator := t.cache["CMAKE_GENERATOR"]; !t.cache.ninja() && generator != "Unix Makefiles" {
		return fmt.Errorf("%s uses the generator %q; linkgraph reads Ninja, Ninja Multi-Config and Unix Makefiles", t.BuildDir, generator)
	}
	if !t.CMakeAtLeast("3.16") {
		return fmt.Errorf("%s was made by CMake %s; linkgraph needs 3.16 or later", t.BuildDir, t.CMakeVersion)
	}
	platform := t.platform()
	format := foreignFormats[platform]
	if t.cache["CMAKE_EXECUTABLE_FORMAT"] == "MACHO" {
		format = "Mach-O"
	}
	if format != "" {
		return fmt.Errorf("%s builds %s files for %s; linkgraph reads ELF only", t.BuildDir, format, platform)
	}
	return nil
}

var simpleSet = regexp.MustCompile(`(?m)^set\((\w+) "([^"]*)"\)`)

// detected returns what CMake stored about the system or a compiler in CMakeFiles/<version>/<name>.
func (t *Tree) detected(name string) map[string]string {
	values := map[string]string{}
	// A release candidate's folder has a suffix.
	for _, folder := range t.entries(filepath.Join(t.BuildDir, "CMakeFiles"), t.CMakeVersion) {
		text, _ := t.files.text(filepath.Join(folder, name))
		for _, m := range simpleSet.FindAllStringSubmatch(text, -1) {
			values[m[1]] = m[2]
		}
	}
	return values
}

func (t *Tree) platform() string {
	if name := t.detected("CMakeSystem.cmake")["CMAKE_SYSTEM_NAME"]; name != "" {
		return name
	}
	return t.cache["CMAKE_SYSTEM_NAME"]
}

// entries returns the sorted paths in dir whose names start with prefix.
func (t *Tree) entries(dir, prefix string) []string {
	all, _ := os.ReadDir(t.files.root + dir)
	var paths []string
	for _, entry := range all {
		if strings.HasPrefix(entry.Name(), prefix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	slices.Sort(paths)
	return paths
}
