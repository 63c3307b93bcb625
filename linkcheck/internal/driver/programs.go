package driver

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/memo"
)

// findProgram resolves a name as a shell would. It passes over the programs that skip, if not nil, is true of.
func (t *tracker) findProgram(name string, skip func(path string) bool) (string, bool) {
	candidates := []string{name}
	if !strings.Contains(name, "/") {
		candidates = nil
		for _, dir := range filepath.SplitList(t.q.getenv("PATH")) {
			candidates = append(candidates, filepath.Join(dir, name))
		}
	}
	for _, candidate := range candidates {
		info, path := t.add(candidate), t.q.abs(candidate)
		if info != nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 && (skip == nil || !skip(path)) {
			return path, true
		}
	}
	return "", false
}

// addProgram records the tool that really runs when path does.
func (t *tracker) addProgram(path string) {
	file := t.followLinks(path)
	if isCcache(file) {
		// Called by a compiler's name, ccache runs the next program of that name.
		next, found := t.findProgram(filepath.Base(path), isCcache)
		t.addCcacheSettings(file)
		if !found {
			t.Volatile = true
			return
		}
		file = t.followLinks(next)
	}
	t.Volatile = t.Volatile || !isKnownTool(file, cache.Stamp(t.add(file)))
}

// followLinks returns the file at the end of a chain of symbolic links. It records the folder of each,
// because a tool goes by its own name and place, and two names may be one file.
func (t *tracker) followLinks(path string) string {
	for range 40 { // the kernel's limit
		dir, _ := filepath.Split(path)
		t.add(dir)
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		path = question{Dir: dir}.abs(target)
	}
	return fspath.Resolved(path)
}

func isCcache(path string) bool { return filepath.Base(fspath.Resolved(path)) == "ccache" }

var redirectsCcache = memo.Regexp(`(?m)^\s*(compiler|path|prefix_command)\s*=[ \t]*\S`)

// addCcacheSettings gives up on a ccache that is set to run something else than it was asked to.
func (t *tracker) addCcacheSettings(ccache string) {
	env := t.q.getenv
	t.Volatile = t.Volatile || env("CCACHE_COMPILER")+env("CCACHE_CC")+env("CCACHE_PATH")+env("CCACHE_PREFIX") != ""
	files := []string{env("CCACHE_CONFIGPATH")}
	if files[0] == "" {
		files = []string{
			"/etc/ccache.conf", filepath.Join(ccache, "../../etc/ccache.conf"), env("CCACHE_DIR") + "/ccache.conf",
			env("HOME") + "/.ccache/ccache.conf", env("HOME") + "/.config/ccache/ccache.conf", env("XDG_CONFIG_HOME") + "/ccache/ccache.conf",
		}
	}
	for _, file := range files {
		if t.add(file) != nil {
			text, err := os.ReadFile(t.q.abs(file))
			t.Volatile = t.Volatile || err != nil || redirectsCcache().Match(text)
		}
	}
}

// Each of GCC, Clang, GNU as, GNU ld, gold, lld and mold holds one of these strings. A name would not do:
// wrappers take the name of what they wrap. Nor would CCC_OVERRIDE_OPTIONS, which sccache reads too.
var toolStrings = []string{
	"COLLECT_GCC_OPTIONS", "CC_PRINT_OPTIONS_FILE", "GNU assembler", "LDEMULATION", "GNU gold", "lld is a generic driver", "liblldELF", "mold-wrapper.so",
}

// isKnownTool reports whether a file is a tool whose inputs are known. Any other, be it a script or a
// compiled wrapper such as mpicc or distcc, may read any variable or file.
func isKnownTool(file, stamp string) bool {
	key := []string{"known tool", file, stamp}
	known, ok := cache.Load[bool](key...)
	if !ok {
		data, _ := os.ReadFile(file)
		known = bytes.HasPrefix(data, []byte("\x7fELF")) &&
			slices.ContainsFunc(toolStrings, func(text string) bool { return bytes.Contains(data, []byte(text)) })
		cache.Save(known, key...)
	}
	return known
}
