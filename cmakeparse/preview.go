package cmakeparse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

// Preview runs CMake on edited listfiles without touching the project or its build tree.
type Preview struct {
	copied *privateCopy
	// saved is the tree's record, or nil.
	saved *record
}

// NewPreview reserves a private copy of the tree. The caller must Close it.
func NewPreview(ctx context.Context, tree *Tree) (*Preview, error) {
	opened, err := openTree(tree.BuildDir)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	opened.config = tree.Config
	p := &Preview{saved: loadRecord(opened.buildDir)}
	if p.copied, err = openCopy(opened, p.saved, nil); err != nil {
		return nil, trialError(err)
	}
	return p, nil
}

// Close gives up the copy.
func (p *Preview) Close() error { return p.copied.close() }

// Generate returns the tree as it would be with these listfiles, given as text by absolute path.
// If CMake rejects them the error is a *ConfigureError.
func (p *Preview) Generate(ctx context.Context, listfiles map[string]string) (*Tree, error) {
	r, err := p.copied.configure(ctx, variant{texts: listfiles})
	if err != nil {
		return nil, trialError(err)
	}
	r.inherit(p.saved)
	return treeOf(r.plan(p.copied.tree, true))
}

func trialError(err error) error {
	if _, ok := errors.AsType[obstacleError](err); ok {
		return fmt.Errorf("CMake cannot be run on a copy of the project because %w", err)
	}
	return err
}
