package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"linkgraph/cmakeparse"
)

// builtProgram reads the tree that was given, or else builds the stand-in.
func (b *bench) builtProgram(ctx context.Context) (tree *cmakeparse.Tree, program *cmakeparse.Product, label string, err error) {
	dir, target, label := b.tree, b.target, b.target
	if dir == "" {
		target, label = standInTarget, "a generated stand-in"
		if dir, err = b.configure(ctx, "standin", standIn); err == nil {
			_, err = output(ctx, "ninja", "-C", dir)
		}
		if err != nil {
			return nil, nil, "", err
		}
	}
	if tree, err = cmakeparse.Load(ctx, cmakeparse.Options{BuildDir: dir}); err != nil {
		return nil, nil, "", err
	}
	at := slices.IndexFunc(tree.Products, func(p *cmakeparse.Product) bool { return p.Target.Name == target && p.Link != nil })
	if at < 0 {
		return nil, nil, "", fmt.Errorf("%s links no target named %q", dir, target)
	}
	return tree, tree.Products[at], label, os.MkdirAll(b.dir, 0o755)
}

func (b *bench) oneProgram(ctx context.Context) ([]row, error) {
	tree, program, label, err := b.builtProgram(ctx)
	if err != nil {
		return nil, err
	}
	scratch := filepath.Join(b.dir, "linked")
	defer os.Remove(scratch)
	link := job{args: append(slices.Clone(program.Link.Args), "-fuse-ld=mold"), dir: program.Link.Dir}
	link.args[slices.Index(link.args, "-o")+1] = scratch
	costs, err := b.race(ctx, link, b.check(tree.BuildDir, b.emptyCache), b.check(tree.BuildDir, nil))
	if err != nil {
		return nil, err
	}
	return []row{
		faster(fmt.Sprintf("check, %s, %d MB of objects", label, objectBytes(program.Link)/1e6), costs[2], "mold", costs[0], 1),
		faster("  with the cache empty", costs[1], "mold", costs[0], 0),
	}, nil
}

// objectBytes adds up the objects and archives that a command names.
func objectBytes(link *cmakeparse.Command) (total int64) {
	for _, path := range slices.Compact(slices.Sorted(slices.Values(link.Args))) {
		if !filepath.IsAbs(path) {
			path = filepath.Join(link.Dir, path)
		}
		if info, err := os.Stat(path); err == nil && (filepath.Ext(path) == ".o" || filepath.Ext(path) == ".a") {
			total += info.Size()
		}
	}
	return total
}

func (b *bench) listfileEdit(ctx context.Context) ([]row, error) {
	tree, _, label, err := b.builtProgram(ctx)
	if err != nil {
		return nil, err
	}
	touch := func(context.Context) error {
		return os.Chtimes(filepath.Join(tree.SourceDir, "CMakeLists.txt"), time.Time{}, time.Now())
	}
	rerun := job{args: []string{tree.CacheValue("CMAKE_COMMAND"), tree.BuildDir}, prepare: touch}
	// CMake comes last, and so leaves the tree up to date.
	costs, err := b.race(ctx, b.check(tree.BuildDir, touch), rerun)
	if err != nil {
		return nil, err
	}
	// The goal is for a real project, in which CMake has work to do.
	goal := 1.5
	if b.tree == "" {
		goal = 0
	}
	return []row{slower("check after a listfile edit, "+label, costs[0], "cmake", costs[1], goal)}, nil
}
