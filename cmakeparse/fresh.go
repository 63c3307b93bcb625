package cmakeparse

import (
	"cmp"
	_ "embed"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/cmakeparse/internal/trace"
)

// A check's result cannot be put in the cache beforehand: a variant may ask it with other flags, or never.
// So try_compile itself is replaced, and reuses a result only where it is asked the same again.
//
//go:embed checks.cmake
var checksTemplate string

const (
	checksFile     = ".cmake/linkgraph-checks.cmake"
	checksVariable = "CMAKE_PROJECT_INCLUDE_BEFORE"
)

// freshRun is a run of CMake from an empty build folder.
type freshRun struct {
	// args name the user's paths.
	args []string
	// results starts the paths at which the results of checks are kept.
	results string
	// kept are the downloads and the other folders of the user's build tree that the run needs. Links are resolved.
	kept                []string
	sourceDir, buildDir string

	reached reached
}

// reached is how far a run came, whether it failed or not.
type reached struct {
	cache       cache
	definitions []trace.Definition
	files       []string
	// unused are the given variables that CMake warns it never read.
	unused []string
}

// newFreshRun learns of downloads from the tree's record, which may be nil.
func newFreshRun(t *buildTree, saved *record, given settings) *freshRun {
	f := &freshRun{args: given.args(), sourceDir: fspath.Resolved(t.sourceDir), buildDir: fspath.Resolved(t.buildDir)}
	base := cmp.Or(t.cache["FETCHCONTENT_BASE_DIR"], t.path("_deps"))
	paths := slices.DeleteFunc(newFiles().entries(base, ""), func(path string) bool { return !strings.HasSuffix(path, "-src") })
	if saved != nil && saved.Trace != nil {
		for _, call := range saved.Trace.Calls {
			if len(call.Args) > 3 && strings.HasPrefix(call.Args[2], "_FetchContent_") && strings.HasSuffix(call.Args[2], "_sourceDir") {
				paths = append(paths, call.Args[3])
			}
		}
	}
	for _, s := range given {
		paths = append(paths, strings.Split(s.Value, ";")...)
	}
	for _, path := range paths {
		if fspath.InAny(path, t.buildDir) && filepath.Clean(path) != t.buildDir && path != base {
			f.kept = append(f.kept, fspath.Resolved(path))
		}
	}
	return f
}

// leavesOut reports whether a path holds what the user's configure or build made.
func (f *freshRun) leavesOut(path string) bool {
	if !fspath.InAny(path, f.buildDir) || fspath.InAny(path, f.kept...) || holdsAny(path, f.kept) {
		return false
	}
	// Where the build tree holds the sources, only CMake's own files can be told from them.
	if fspath.InAny(f.sourceDir, f.buildDir) && (fspath.InAny(path, f.sourceDir) || fspath.InAny(f.sourceDir, path)) {
		return filepath.Base(path) == "CMakeFiles"
	}
	return true
}

func (f *freshRun) checksScript(root string) string {
	var policies []string
	// No earlier policy bears on try_compile.
	for number := 56; number < 300; number++ {
		policies = append(policies, fmt.Sprintf("CMP%04d", number))
	}
	return strings.NewReplacer("@ROOT@", root, "@RESULTS@", f.results, "@POLICIES@", strings.Join(policies, " ")).Replace(checksTemplate)
}
