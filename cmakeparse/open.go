package cmakeparse

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
)

// buildTree is the user's build tree, before its commands are read.
type buildTree struct {
	sourceDir, buildDir string
	config              string
	cache               cache
	preset              preset
	files               *files
	// For a variant, user is the tree in whose place it stands, and detection holds what its own run found out.
	user      *buildTree
	detection snapshot
}

// openTree reads the cache and refuses a tree that cannot be analysed.
func openTree(dir string) (*buildTree, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	files, path := newFiles(), filepath.Join(dir, cacheFile)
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
	t := &buildTree{sourceDir: filepath.Clean(c["CMAKE_HOME_DIRECTORY"]), buildDir: filepath.Clean(c["CMAKE_CACHEFILE_DIR"]), cache: c, files: files}
	if !sameFile(dir, t.buildDir) {
		return nil, fmt.Errorf("%s was moved or copied from %s; CMake cannot use it here, so configure it again", dir, t.buildDir)
	}
	top := filepath.Join(t.sourceDir, "CMakeLists.txt")
	if info, err := files.stat(top); err != nil {
		return nil, fmt.Errorf("the sources of %s were moved or deleted: %w", dir, err)
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", top)
	}
	t.preset = findPreset(t)
	return t, t.checkSupported()
}

// path names a file of the build tree.
func (t *buildTree) path(elements ...string) string {
	return filepath.Join(t.buildDir, filepath.Join(elements...))
}

// mainFile is the generated file that the build tool compares with CMake's inputs.
func (t *buildTree) mainFile() string {
	switch {
	case t.cache.multiConfig():
		return t.path("build-" + t.config + ".ninja")
	case t.cache.ninja():
		return t.path("build.ninja")
	}
	return t.path("CMakeFiles", "Makefile.cmake")
}

var foreignFormats = map[string]string{
	"Darwin": "Mach-O", "iOS": "Mach-O", "tvOS": "Mach-O", "watchOS": "Mach-O", "visionOS": "Mach-O",
	"Windows": "PE", "WindowsStore": "PE", "CYGWIN": "PE", "Cygwin": "PE", "MSYS": "PE",
	"Emscripten": "WebAssembly", "WASI": "WebAssembly", "AIX": "XCOFF",
}

func checkGenerator(subject, generator string) error {
	if !strings.HasPrefix(generator, "Ninja") && generator != "Unix Makefiles" {
		return fmt.Errorf("%s uses the generator %q; linkgraph reads Ninja, Ninja Multi-Config and Unix Makefiles", subject, generator)
	}
	return nil
}

func (t *buildTree) checkSupported() error {
	if err := checkGenerator(t.buildDir, t.cache["CMAKE_GENERATOR"]); err != nil {
		return err
	}
	if !t.cache.atLeast("3.16") {
		return fmt.Errorf("%s was made by CMake %s; linkgraph needs 3.16 or later", t.buildDir, t.cache.version())
	}
	return t.checkPlatform(t.buildDir)
}

func (t *buildTree) checkPlatform(subject string) error {
	platform := cmp.Or(t.compilerPlatform(), t.platform())
	format := foreignFormats[platform]
	switch t.cache["CMAKE_EXECUTABLE_FORMAT"] {
	case "ELF":
		return nil
	case "MACHO":
		format = "Mach-O"
	}
	if format != "" {
		return fmt.Errorf("%s builds %s files for %s; linkgraph reads trees for ELF systems, and those that MinGW builds", subject, format, platform)
	}
	return nil
}

// forWindows goes by the compiler: Visual C++, and Clang in its stead, call their platform Windows.
func (t *buildTree) forWindows() bool { return t.compilerPlatform() == "MinGW" }
