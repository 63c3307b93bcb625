package cmakeparse

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"linkgraph/graph"
	"linkgraph/graph/build"
)

// In a script, @ stands for the tree, and is the only way to write a slash: so no input leads far out of it.
func FuzzInstallScript(f *testing.F) {
	f.Add(`set(CMAKE_INSTALL_PREFIX "@usr")
if(CMAKE_INSTALL_COMPONENT STREQUAL "run" OR NOT CMAKE_INSTALL_COMPONENT)
  file(RPATH_CHECK FILE "$ENV{DESTDIR}@app" RPATH "x")
  file(INSTALL DESTINATION "${CMAKE_INSTALL_PREFIX}" TYPE EXECUTABLE RENAME "b" FILES "@app")
  file(RPATH_CHANGE FILE "$ENV{DESTDIR}@app" OLD_RPATH "a:" NEW_RPATH "x")
endif()
include("@cmake_install.cmake")`)
	f.Add(`if(CMAKE_INSTALL_CONFIG_NAME MATCHES "^([Dd]ebug)$")
endif()
file(INSTALL DESTINATION "@include" TYPE DIRECTORY FILES "@" FILES_MATCHING REGEX "[^.]*\\.h$" EXCLUDE PERMISSIONS OWNER_EXECUTE)`)
	dir := filepath.Join(f.TempDir(), "tree")
	f.Fuzz(func(t *testing.T, text string) {
		script := strings.NewReplacer("/", "_", "@", dir+"/").Replace(text)
		if err := errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, installScript), []byte(script), 0o644)); err != nil {
			t.Fatal(err)
		}
		plan := &build.Plan{SourceDir: dir, BuildDir: dir, Graph: graph.New(), History: &history{system: &buildSystem{files: newFiles()}}}
		rules, err := Installation(plan)
		if err == nil && slices.ContainsFunc(rules.Files, func(file build.InstalledFile) bool { return !filepath.IsAbs(file.Path) }) {
			t.Fatalf("a path is not absolute: %+v", rules.Files)
		}
	})
}
