package cmakeparse

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"linkgraph/cmakeparse/internal/fspath"
)

// Preview runs CMake on edited listfiles without touching the project or its build tree.
//
// It copies both under a scratch folder, each at its own absolute path. Cutting that folder's name
// out of what CMake writes there gives exactly the commands that the real tree would get, which
// name the real tree's objects.
type Preview struct {
	tree *Tree
	root string
	// originals holds the text of each file that Generate has overwritten.
	originals map[string]string
}

// NewPreview copies the tree. The caller must Close it.
func NewPreview(ctx context.Context, tree *Tree) (*Preview, error) {
	for _, product := range tree.Products {
		for _, unit := range product.Units {
			if !fspath.InAny(unit.Object, tree.BuildDir) {
				return nil, fmt.Errorf("%s is built outside %s, where a trial run of CMake would disturb it", product.Target.Name, tree.BuildDir)
			}
		}
	}
	scratch, err := os.MkdirTemp("", "linkgraph-preview-")
	if err != nil {
		return nil, err
	}
	p := &Preview{tree: tree, root: scratch, originals: map[string]string{}}
	if p.root, err = filepath.EvalSymlinks(scratch); err == nil {
		copied := newMirror(tree, p.root)
		if err = copied.copy(ctx); err == nil {
			err = p.moveCache(copied.dirs)
		}
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot copy the project for a trial run of CMake: %w", err), os.RemoveAll(scratch))
	}
	return p, nil
}

// Close removes the copy.
func (p *Preview) Close() error { return os.RemoveAll(p.root) }

// write refuses to follow a link out of the copy.
func (p *Preview) write(path, text string) error {
	copied, err := filepath.EvalSymlinks(p.root + path)
	if err != nil {
		return err
	}
	if !fspath.InAny(copied, p.root) {
		return fmt.Errorf("%s leads out of the project", path)
	}
	return os.WriteFile(copied, []byte(text), 0o600)
}

// unregister removes the entries that export(PACKAGE) made for the copy in the user's package registry.
func (p *Preview) unregister() {
	home, err := os.UserHomeDir()
	if err != nil {
		return
	}
	registry := filepath.Join(home, ".cmake", "packages")
	entries, _ := fs.Glob(os.DirFS(registry), "*/*")
	for _, entry := range entries {
		path := filepath.Join(registry, entry)
		if dir, err := os.ReadFile(path); err == nil && fspath.InAny(string(dir), p.root) {
			_ = os.Remove(path)
		}
	}
}

// Generate returns the tree as it would be with these listfiles, given as text by absolute path.
// If CMake rejects them the error is a *ConfigureError.
func (p *Preview) Generate(ctx context.Context, listfiles map[string]string) (*Tree, error) {
	for path, text := range p.originals {
		if err := p.write(path, text); err != nil {
			return nil, err
		}
	}
	for path, text := range listfiles {
		original, err := os.ReadFile(p.root + path)
		if err != nil {
			return nil, err
		}
		p.originals[path] = string(original)
		if err := p.write(path, text); err != nil {
			return nil, err
		}
	}
	tree, err := openTree(newFiles(p.root), p.tree.BuildDir)
	if err != nil {
		return nil, err
	}
	found, err := tree.configure(ctx)
	p.unregister()
	if err != nil {
		return nil, err
	}
	if err := tree.read(Options{Config: p.tree.Config}, found); err != nil {
		return nil, err
	}
	return tree.Tree, nil
}
