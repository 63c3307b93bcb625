package install

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/memo"
)

var editsRunPath = memo.Regexp(`(?i)patchelf|chrpath|RPATH_(SET|CHANGE)|fixup_bundle|deploy|GET_RUNTIME_DEPENDENCIES`)

// ScriptMentions reports whether an install script names a file, in whatever version, and so may make or edit it.
func (t *Tree) ScriptMentions(file string) bool {
	name := filepath.Base(file)
	if stem, _, versioned := strings.Cut(name, ".so"); versioned {
		name = stem
	}
	return slices.ContainsFunc(t.Scripts, func(script build.InstallScript) bool { return strings.Contains(script.Text, name) })
}

// ScriptEditsRunPath reports whether an install script may change run paths, or copy in what a program needs.
func (t *Tree) ScriptEditsRunPath() bool {
	return slices.ContainsFunc(t.Scripts, func(script build.InstallScript) bool { return editsRunPath().MatchString(script.Text) })
}
