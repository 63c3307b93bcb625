package cmakeparse

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"linkgraph/cmakeparse/internal/trace"
)

var (
	fetchProperty = lazyRegexp(`^_FetchContent_(.+)_(sourceDir|savedDetails)$`)
	fetchOrigin   = lazyRegexp(`\b(?:URL|(?:GIT|HG|SVN)_(?:REPOSITORY|TAG))[; ]+(?:\[=*\[)?([^; \]]+)`)
)

// unfetched names a FetchContent dependency that the tree has not downloaded as it is now declared, or returns "".
// The copy downloads nothing, and CMake would go on without the dependency, or with the old one.
func (c *privateCopy) unfetched(calls *trace.Trace) string {
	declared := map[string]string{}
	for _, call := range calls.Calls {
		if len(call.Args) < 4 || call.Args[0] != "GLOBAL" || !strings.HasPrefix(call.Args[2], "_FetchContent_") {
			continue
		}
		m := fetchProperty().FindStringSubmatch(call.Args[2])
		switch {
		case m == nil || call.Args[3] == "" || c.tree.cache["FETCHCONTENT_SOURCE_DIR_"+strings.ToUpper(m[1])] != "":
		case m[2] == "savedDetails":
			declared[m[1]] = strings.Join(call.Args[3:], ";")
		case !exists(call.Args[3]) && !exists(c.root+call.Args[3]), c.tree.fetchedOtherwise(m[1], declared[m[1]]):
			return m[1]
		}
	}
	return ""
}

// fetchedOtherwise looks for a declaration's addresses and tags in the scripts that made the download.
func (t *buildTree) fetchedOtherwise(name, declaration string) bool {
	base := cmp.Or(t.cache["FETCHCONTENT_BASE_DIR"], t.path("_deps"))
	scripts, _ := t.files.text(filepath.Join(base, name+"-subbuild", "CMakeLists.txt"))
	// From CMake 3.30 on there may be no sub-build.
	for _, dir := range []string{t.path("CMakeFiles", "fc-tmp", name), t.path("CMakeFiles", "fc-stamp", name)} {
		names, _ := fs.Glob(os.DirFS(dir), "*")
		for _, file := range names {
			text, _ := t.files.text(filepath.Join(dir, file))
			scripts += text
		}
	}
	for _, origin := range fetchOrigin().FindAllStringSubmatch(declaration, -1) {
		value := regexp.QuoteMeta(strings.TrimPrefix(origin[1], "file://"))
		if found, _ := regexp.MatchString(value+`([^\w.-]|$)`, scripts); !found && scripts != "" {
			return true
		}
	}
	return false
}
