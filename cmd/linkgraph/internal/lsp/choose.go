package lsp

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse"
	"linkgraph/cmd/linkgraph/internal/disk"
	"linkgraph/cmd/linkgraph/internal/settings"
)

// chooseTree also reads the settings, and watches whatever could change the choice.
func (l *loader) chooseTree(in *loaded) (buildDir string, err error) {
	watchSettings(in.watch, l.options.Dir)
	if l.options.BuildDir != "" {
		buildDir = absolute(l.options.Dir, l.options.BuildDir)
	} else if in.settings, err = settings.Load(l.options.Dir); err != nil {
		return "", err
	} else if buildDir = in.settings.BuildDir; buildDir != "" {
		return buildDir, nil
	} else if buildDir, err = l.findTree(in.watch); err != nil {
		return "", err
	}
	watchSettings(in.watch, cmp.Or(disk.SourceDir(buildDir), l.options.Dir))
	in.settings, err = settings.LoadFor(l.options.Dir, buildDir)
	return buildDir, err
}

func (l *loader) findTree(w *watch) (string, error) {
	const how = "name it in " + settings.FileName + ", or with the server's -B flag or buildDir option"
	found := cmakeparse.FindAll(l.options.Dir)
	if len(found) == 1 {
		return found[0], nil
	}
	w.appeared = func() bool { return !slices.Equal(found, cmakeparse.FindAll(l.options.Dir)) }
	if len(found) == 0 {
		return "", fmt.Errorf("%w in or around %s; configure one with `cmake -B build`, or %s", cmakeparse.ErrNoTree, l.options.Dir, how)
	}
	return "", fmt.Errorf("found %d build trees (%s); choose one and %s", len(found), strings.Join(found, ", "), how)
}

func watchSettings(w *watch, dir string) {
	for at := range disk.Ancestors(dir) {
		w.add(filepath.Join(at, settings.FileName))
	}
}
