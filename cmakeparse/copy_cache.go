package cmakeparse

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"linkgraph/cmakeparse/internal/trace"
)

// Tools keep their real paths, even inside the project: CMake starts afresh if a compiler moves.
var toolEntry = lazyRegexp(`^CMAKE_\w*(:FILEPATH|(COMMAND|COMPILER|ROOT):\w+)=`)

func namesTool(entry string) bool {
	_, path, isFile := strings.Cut(strings.TrimSpace(entry), ":FILEPATH=")
	if !isFile || toolEntry().MatchString(entry) {
		return toolEntry().MatchString(entry)
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o111 != 0
}

// isolation keeps the copy's CMake off the network and out of the user's package registry.
var isolation = cache{
	"FETCHCONTENT_FULLY_DISCONNECTED": "ON", "CMAKE_EXPORT_NO_PACKAGE_REGISTRY": "ON", "CMAKE_EXPORT_PACKAGE_REGISTRY": "OFF",
}

var compilerEntry = lazyRegexp(`^CMAKE_([A-Za-z_]+)_COMPILER$`)

// mover returns a function that makes a cache entry or an argument name the copies of the project's folders.
func (c *privateCopy) mover() func(string) string {
	inProject := regexp.MustCompile(`([=;, "']|-[LIB])((?:` + strings.Join(convert(c.dirs, regexp.QuoteMeta), "|") + `)(?:[/;, "'\r\n]|$))`)
	return func(entry string) string {
		if strings.HasPrefix(entry, "//") || !strings.Contains(entry, "/") || namesTool(strings.TrimPrefix(entry, "-D")) {
			return entry
		}
		return inProject.ReplaceAllString(entry, "${1}"+c.root+"${2}")
	}
}

// movedCache returns the user's cache for use in the copy.
func (c *privateCopy) movedCache() (string, error) {
	text, err := c.tree.files.text(c.tree.path(cacheFile))
	move := c.mover()
	var moved strings.Builder
	for line := range strings.Lines(text + "\n") {
		moved.WriteString(move(line))
	}
	// A later entry overrides an earlier one.
	for name, value := range c.overrides() {
		fmt.Fprintf(&moved, "%s:STRING=%s\n", name, value)
	}
	return moved.String(), err
}

// overrides adds the path of each compiler that is named without a folder. CMake would look for it on
// this process's PATH, and drop the whole cache on finding another.
func (c *privateCopy) overrides() cache {
	entries := maps.Clone(isolation)
	if c.fresh != nil {
		return entries
	}
	for name, value := range c.tree.cache {
		if filepath.IsAbs(value) || !strings.HasSuffix(name, "_COMPILER") {
			continue
		}
		if m := compilerEntry().FindStringSubmatch(name); m != nil {
			if path := c.tree.detected("CMake" + m[1] + "Compiler.cmake")[name]; path != "" {
				entries[name] = path
			}
		}
	}
	return entries
}

// noteCache records the cache as the same run of CMake would leave it in the user's tree, and its options.
func (c *privateCopy) noteCache(r *record, definitions []trace.Definition) error {
	data, err := c.read(c.tree.path(cacheFile))
	r.Cache, r.Options = parseCache(string(data)), c.tree.offeredOptions(string(data), definitions)
	for name := range c.overrides() {
		delete(r.Cache, name)
		if value, set := c.tree.cache[name]; set {
			r.Cache[name] = value
		}
	}
	if r.Cache[checksVariable] == c.tree.path(checksFile) {
		delete(r.Cache, checksVariable)
	}
	install, _ := c.read(c.tree.path("cmake_install.cmake"))
	r.Config = r.Cache["CMAKE_BUILD_TYPE"]
	if m := installConfig().FindSubmatch(install); m != nil {
		r.Config = string(m[1])
	}
	return err
}
