package cmakeparse

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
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
	// skipped holds what the build made. In the copy it would pass for up to date.
	skipped map[string]bool
}

func newMirror(tree *Tree, root string) *mirror {
	m := &mirror{tree: tree, root: root, skipped: map[string]bool{root: true}}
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

func (m *mirror) copy(ctx context.Context) error {
	dirs := []string{m.tree.SourceDir, m.tree.BuildDir}
	for _, dir := range dirs {
		if err := os.MkdirAll(m.root+dir, 0o700); err != nil {
			return err
		}
	}
	for _, dir := range dirs {
		if err := m.copyDir(ctx, dir); err != nil {
			return err
		}
	}
	for _, dir := range dirs {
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
	isListfile := entry.Name() == "CMakeLists.txt" || entry.Name() == cacheFile || strings.HasSuffix(path, ".cmake")
	switch {
	case entry.Type() == fs.ModeSymlink:
		target, err := os.Readlink(path)
		if err != nil {
			return err
		}
		if strings.HasPrefix(target, m.tree.SourceDir+"/") || strings.HasPrefix(target, m.tree.BuildDir+"/") {
			target = m.root + target
		}
		return os.Symlink(target, m.root+path)
	case entry.Name() == ".git", info.Mode().IsRegular() && info.Size() > largestCopied && !isListfile:
		return os.Symlink(path, m.root+path)
	case entry.IsDir() && (path == m.tree.BuildDir || path == m.tree.SourceDir || !exists(filepath.Join(path, cacheFile))):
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

// linkNeighbours does its best: a neighbour that is missing shows as a failed trial run.
func (m *mirror) linkNeighbours(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries[:min(len(entries), mostNeighbours)] {
		if path := filepath.Join(dir, entry.Name()); !m.skipped[path] {
			_ = os.Symlink(path, m.root+path)
		}
	}
}
