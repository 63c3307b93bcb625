package cmakeparse

import (
	"path/filepath"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/cmakeparse/internal/ninja"
)

// Headers returns the files that the compiler read for the unit, and whether it left such a list.
// If it did not, they are those that CMake's own scanner found, as in Makefiles before 3.20.
func (t *reader) Headers(u *Unit) ([]string, bool) {
	var names []string
	dir, byCompiler := t.BuildDir, true
	if text, err := t.files.text(u.Object + ".d"); err == nil {
		names = parseDepfile(text)
		if t.units[u].commandFile != "" {
			dir = filepath.Dir(filepath.Dir(filepath.Dir(t.units[u].commandFile)))
		}
	} else if t.units[u].statement != nil {
		t.history.depsOnce.Do(func() {
			data, _ := t.files.read(filepath.Join(t.BuildDir, ".ninja_deps"))
			t.history.deps = ninja.ParseDeps(data)
		})
		names = t.history.deps[t.units[u].statement.Outputs[0]]
	} else if t.units[u].commandFile != "" {
		names, byCompiler = t.scannedHeaders(u), false
	}
	headers := make([]string, len(names))
	for i, name := range names {
		headers[i] = filepath.Clean(fspath.Absolute(dir, name))
	}
	return headers, byCompiler && len(headers) > 0
}

// scannedHeaders reads depend.internal, where each object is followed by its inputs, indented.
func (t *reader) scannedHeaders(u *Unit) []string {
	text, _ := t.files.text(filepath.Join(filepath.Dir(t.units[u].commandFile), "depend.internal"))
	var names []string
	own := false
	for line := range strings.Lines(text) {
		if name, indented := strings.CutPrefix(strings.TrimSuffix(line, "\n"), " "); !indented {
			own = fspath.Absolute(t.BuildDir, name) == u.Object
		} else if own {
			names = append(names, name)
		}
	}
	return names
}

var (
	protectDepfileEscapes = strings.NewReplacer("\\\n", " ", `\ `, "\x00", `\#`, "#", "$$", "$")
	restoreSpaces         = strings.NewReplacer("\x00", " ")
)

// parseDepfile returns the prerequisites of the first rule that -MD wrote.
func parseDepfile(text string) []string {
	rule, _, _ := strings.Cut(protectDepfileEscapes.Replace(text), "\n")
	_, prerequisites, _ := strings.Cut(rule, ": ")
	names := strings.Fields(prerequisites)
	for i, name := range names {
		names[i] = restoreSpaces.Replace(name)
	}
	return names
}
