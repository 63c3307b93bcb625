package cmakeparse

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/graph/build"
)

const topMakefile = "CMakeFiles/Makefile2"

// Excluded reports whether a build of the target "all" leaves the product out. It is false if that cannot be read.
func (h *history) Excluded(p *build.Product) bool {
	reached := h.inDefaultBuild()
	return len(reached) > 1 && !reached[p.Output] && !slices.ContainsFunc(p.Units, func(unit *build.Unit) bool {
		files := h.system.units[unit.Object].commandFiles
		return reached[unit.Object] || files != nil && reached[filepath.Join(filepath.Dir(files[0]), "all")]
	})
}

// defaultBuild returns what "all" leads to: files for Ninja, and for Make the rule "all" in each target's folder.
func (s *buildSystem) defaultBuild() map[string]bool {
	needs := map[string][]string{}
	for _, statement := range s.statements {
		for _, output := range statement.Outputs {
			needs[output] = slices.Concat(statement.Inputs, statement.Implicit)
		}
	}
	if !s.tree.cache.ninja() {
		text, _ := s.files.text(s.tree.path(topMakefile))
		for line := range strings.Lines(text) {
			if words := strings.Fields(protectMakeEscapes.Replace(line)); len(words) > 1 && strings.HasSuffix(words[0], "all:") {
				rule := strings.TrimSuffix(words[0], ":")
				needs[rule] = append(needs[rule], words[1:]...)
			}
		}
	}
	reached := map[string]bool{}
	for queue := []string{"all"}; len(queue) > 0; queue = queue[1:] {
		if path := fspath.Absolute(s.tree.buildDir, restoreSpaces.Replace(queue[0])); !reached[path] {
			reached[path], queue = true, append(queue, needs[queue[0]]...)
		}
	}
	return reached
}
