package cmakeparse

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/graph"
)

const (
	// Larger files are data or libraries that a configure run at most reads, so they are linked, not copied.
	largestCopied = 1 << 20
	// Projects reach beside themselves with "..", but not far.
	neighbourLevels = 3
	mostNeighbours  = 2000
)

// mirror copies a project and its build tree under root.
type mirror struct {
	tree *Tree
	root string
	// dirs are the folders that are copied.
	dirs []string
	// skipped holds what the build made. In the copy it would pass for up to date.
	skipped map[string]bool
}

func newMirror(tree *Tree, root string) *mirror {
	m := &mirror{tree: tree, root: root, dirs: projectDirs(tree), skipped: map[string]bool{root: true}}
	for _, name := range []string{".cmake", ".ninja_log", ".ninja_deps", recordFile} {
		m.skipped[filepath.Join(tree.BuildDir, name)] = true
	}
	for _, product := range tree.Products {
		m.skipped[product.Output], m.skipped[product.NameLink] = true, true
		for _, unit := range product.Units {
			m.skipped[unit.Object], m.skipped[unit.Object+".d"] = true, true
		}
	}
	return m
}

// projectDirs returns the source and build folders, and those that add_subdirectory brings in from
// elsewhere, since their listfiles may write to them.
func projectDirs(tree *Tree) []string {
	added := map[string]bool{}
	note := func(stack graph.Stack) {
		for _, frame := range stack {
			if filepath.Base(frame.File) == "CMakeLists.txt" {
				added[filepath.Dir(frame.File)] = true
			}
		}
	}
	for _, target := range tree.Graph.Targets() {
		note(target.Defined)
	}
	for _, call := range tree.Calls {
		note(call.Stack)
	}
	dirs := []string{tree.SourceDir, tree.BuildDir}
	behindLinks := []string{fspath.Resolved(tree.SourceDir), fspath.Resolved(tree.BuildDir)}
	for _, dir := range slices.Sorted(maps.Keys(added)) {
		if !fspath.InAny(dir, dirs...) {
			dirs = append(dirs, dir)
		} else if dir = fspath.Resolved(dir); !fspath.InAny(dir, dirs...) && !fspath.InAny(dir, behindLinks...) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (m *mirror) copy(ctx context.Context) error {
	for _, dir := range m.dirs {
		if err := os.MkdirAll(m.root+dir, 0o700); err != nil {
			return err
		}
	}
	for _, dir := range m.dirs {
		if err := m.copyDir(ctx, dir); err != nil {
			return err
		}
	}
	for _, dir := range m.dirs {
		for range neighbourLevels {
			dir = filepath.Dir(dir)
			m.linkNeighbours(dir)
		}
	}
	return nil
}

func (m *mirror) copyDir(ctx context.Context, dir string) error {
	if m.skipped[dir] || ctx.Err() != nil {
		return ctx.Err()
	}
	m.skipped[dir] = true
	entries, err := os.ReadDir(dir)
	if err == nil {
		err = os.MkdirAll(m.root+dir, 0o700)
	}
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); err == nil && !m.skipped[path] {
			err = m.copyEntry(ctx, path, entry)
		}
		// What linkgraph cannot read, CMake could not either; what exists was placed by the other walk.
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) {
			err = nil
		}
	}
	return err
}

func (m *mirror) copyEntry(ctx context.Context, path string, entry fs.DirEntry) error {
	info, err := entry.Info()
	if err != nil {
		return err
	}
	editable := isListfile(path) || entry.Name() == cacheFile
	switch {
	case entry.Type() == fs.ModeSymlink:
		target, err := os.Readlink(path)
		if err != nil {
			return err
		}
		if fspath.InAny(target, m.dirs...) {
			target = m.root + target
		}
		return os.Symlink(target, m.root+path)
	case entry.Name() == ".git", info.Mode().IsRegular() && info.Size() > largestCopied && !editable && !m.mayBeRewritten(path):
		return os.Symlink(path, m.root+path)
	case entry.IsDir() && (slices.Contains(m.dirs, path) || !exists(filepath.Join(path, cacheFile))):
		return m.copyDir(ctx, path)
	case entry.IsDir() && m.isUsed(path):
		// Its cache would send a nested run of CMake back to the original.
		m.skipped[filepath.Join(path, cacheFile)], m.skipped[filepath.Join(path, "CMakeFiles")] = true, true
		return m.copyDir(ctx, path)
	case info.Mode().IsRegular():
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return os.WriteFile(m.root+path, data, info.Mode().Perm()|0o600)
	}
	return nil
}

// isUsed reports whether the project has found a package, a library or headers in another build tree.
func (m *mirror) isUsed(dir string) bool {
	for _, value := range m.tree.Cache {
		if strings.Contains(value+"/", dir+"/") {
			return true
		}
	}
	return false
}

// mayBeRewritten reports whether a file is text that CMake could have written, as it does its logs,
// embedded resources and amalgamated sources. Through a link, a trial would write the real one.
func (m *mirror) mayBeRewritten(path string) bool {
	if !fspath.InAny(path, m.tree.BuildDir) && !sourceName.MatchString(path) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 4096)
	n, _ := file.Read(start)
	return !slices.Contains(start[:n], 0)
}

var sourceName = regexp.MustCompile(`\.([ch](c|h|pp|xx)?|cuh?|inc|inl)$`)

// linkNeighbours does its best: a neighbour that is missing shows as a failed trial run.
func (m *mirror) linkNeighbours(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries[:min(len(entries), mostNeighbours)] {
		if path := filepath.Join(dir, entry.Name()); !m.skipped[path] {
			_ = os.Symlink(path, m.root+path)
		}
	}
}
