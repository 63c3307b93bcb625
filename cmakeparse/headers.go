package cmakeparse

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/cmakeparse/internal/ninja"
	"linkgraph/graph/build"
)

// Headers returns the files that the compiler read for the unit, and whether it left such a list.
// If it did not, they are those that CMake's own scanner found, as in Makefiles before 3.20.
func (h *history) Headers(u *build.Unit) ([]string, bool) {
	var names []string
	step, dir, byCompiler := h.system.units[u.Object], h.tree.buildDir, true
	depfile := u.Object + ".d"
	if step.preprocess != nil {
		depfile = fspath.Absolute(dir, step.preprocess.Variable("DEP_FILE"))
	}
	if text, err := h.tree.files.text(depfile); err == nil {
		names = build.ParseDepfile(text)
		if step.commandFiles != nil {
			dir = filepath.Dir(filepath.Dir(filepath.Dir(step.commandFiles[0])))
		}
	} else if step.statement != nil {
		names = ninja.Rejoin(h.ninjaDeps()[cmp.Or(step.preprocess, step.statement).Outputs[0]], dir, h.isFile)
	} else if step.commandFiles != nil {
		names, byCompiler = h.scannedHeaders(u, filepath.Dir(step.commandFiles[0])), false
	}
	headers := make([]string, len(names))
	for i, name := range names {
		headers[i] = filepath.Clean(fspath.Absolute(dir, name))
	}
	return headers, byCompiler && len(headers) > 0
}

// isFile remembers its answers, since most headers are shared.
func (h *history) isFile(path string) bool {
	known, ok := h.regularFiles.Load(path)
	if !ok {
		info, err := os.Stat(path)
		known = err == nil && !info.IsDir()
		h.regularFiles.Store(path, known)
	}
	return known == true
}

// scannedHeaders reads depend.internal, where each object is followed by its inputs, indented.
func (h *history) scannedHeaders(u *build.Unit, targetDir string) []string {
	text, _ := h.tree.files.text(filepath.Join(targetDir, "depend.internal"))
	var names []string
	own := false
	for line := range strings.Lines(text) {
		if name, indented := strings.CutPrefix(strings.TrimSuffix(line, "\n"), " "); !indented {
			own = fspath.Absolute(h.tree.buildDir, name) == u.Object
		} else if own {
			names = append(names, name)
		}
	}
	return names
}

var restoreSpaces = strings.NewReplacer("\x00", " ")
