package cmakeparse

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
)

// openTree reads the cache and refuses a tree that cannot be analysed.
func openTree(files *files, dir string) (*reader, error) {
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
	t := &reader{cache: c, files: files, units: map[*Unit]step{}, links: map[*Product]step{}}
	t.Tree = &Tree{
		SourceDir: filepath.Clean(c["CMAKE_HOME_DIRECTORY"]), BuildDir: filepath.Clean(c["CMAKE_CACHEFILE_DIR"]),
		CMakeVersion: c.version(), Cache: c, History: t,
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

var foreignFormats = map[string]string{
	"Darwin": "Mach-O", "iOS": "Mach-O", "tvOS": "Mach-O", "watchOS": "Mach-O", "visionOS": "Mach-O",
	"Windows": "PE", "WindowsStore": "PE", "CYGWIN": "PE", "MSYS": "PE",
	"Emscripten": "WebAssembly", "WASI": "WebAssembly", "AIX": "XCOFF",
}

func (t *reader) checkSupported() error {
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
