package cmakeparse

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"linkgraph/cmakeparse/internal/fspath"
)

// Variant is a configuration of a project, given by how it departs from the user's own.
type Variant struct {
	// Settings are cache variables, as given to -D.
	Settings map[string]string
	// Preset names a configure preset, and Toolchain a toolchain file.
	Preset, Toolchain string
	// Listfiles holds other text for files, by absolute path.
	Listfiles map[string]string
}

// Variants configures a tree's project in other ways, without touching the project or the tree.
type Variants struct {
	tree    *buildTree
	timeout time.Duration
}

// NewVariants prepares to configure variants of a tree, each within a time limit, or with none if that is 0.
// The caller must Close it.
func NewVariants(ctx context.Context, tree *Tree, timeout time.Duration) (*Variants, error) {
	opened, err := openTree(tree.BuildDir)
	if err != nil {
		return nil, err
	}
	opened.config = tree.Config
	return &Variants{tree: opened, timeout: timeout}, ctx.Err()
}

// Close gives up the scratch folders.
func (v *Variants) Close() error { return nil }

// Command returns the arguments of cmake, but for -B, that configure the variant afresh.
func (v *Variants) Command(variant Variant) []string {
	args := []string{"-S" + v.tree.sourceDir, "-G" + v.tree.cache["CMAKE_GENERATOR"]}
	settings := cache{}
	for name, value := range v.tree.cache {
		if compilerEntry.MatchString(name) || name == "CMAKE_BUILD_TYPE" && value != "" {
			settings[name] = value
		}
	}
	maps.Copy(settings, variant.Settings)
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		args = append(args, "-D"+name+"="+settings[name])
	}
	return args
}

// Configure returns the tree that a fresh configure of the variant would give in the user's build folder.
// If CMake refuses, the error is a *ConfigureError. It is safe for concurrent use.
func (v *Variants) Configure(ctx context.Context, row Variant) (*Tree, error) {
	if row.Preset != "" || row.Toolchain != "" {
		return nil, errors.New("presets and toolchain files cannot be configured")
	}
	if v.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, v.timeout, fmt.Errorf("CMake did not finish within %s", v.timeout))
		defer cancel()
	}
	copied, err := openCopy(v.tree, loadRecord(v.tree.buildDir))
	if err != nil {
		return nil, trialError(err)
	}
	defer func() { _ = copied.close() }()
	copied.fresh = true
	args := v.Command(row)[1:]
	for name, value := range isolation {
		args = append(args, "-D"+name+"="+value)
	}
	r, err := copied.configure(ctx, variant{texts: row.Listfiles, args: args})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, trialError(err)
	}
	r.inherit(nil)
	return treeOf(r.plan(v.tree, false))
}

// leftByUser reports whether a path holds what the user's configure or build made, other than a download.
func (c *privateCopy) leftByUser(path string) bool {
	return filepath.Dir(path) == fspath.Resolved(c.tree.buildDir) && !strings.HasSuffix(path, "/_deps") && !fspath.InAny(c.tree.sourceDir, path, c.tree.buildDir)
}
