package lsp

import (
	"errors"
	"fmt"
	"strings"

	"linkgraph/cmakeparse"
	"linkgraph/linkcheck"
)

// chooseTree also watches whatever could change the choice.
func (l *loader) chooseTree(w *watch) (linkcheck.Project, error) {
	project := linkcheck.Project{Dir: l.options.Dir, Config: l.options.Config, Notify: l.say}
	if l.options.BuildDir != "" {
		project.BuildDir = absolute(l.options.Dir, l.options.BuildDir)
	}
	w.add(project.Watched()...)
	trees, err := project.Trees()
	if len(trees) == 1 {
		w.add(trees[0].Watched()...)
		return trees[0], nil
	}
	w.appeared = func() bool {
		now, _ := project.Trees()
		return len(now) != len(trees)
	}
	const how = "name it in .linkgraph.toml, or with the server's -B flag or buildDir option"
	switch {
	case errors.Is(err, cmakeparse.ErrNoTree):
		err = fmt.Errorf("%w; configure one with `cmake -B build`, or %s", err, how)
	case err == nil:
		var dirs []string
		for _, tree := range trees {
			dirs = append(dirs, tree.BuildDir)
		}
		err = fmt.Errorf("found %d build trees (%s); choose one and %s", len(trees), strings.Join(dirs, ", "), how)
	}
	return project, err
}
