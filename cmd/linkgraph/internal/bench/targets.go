package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

// compiled is a generated project's tree, with every object and no output.
type compiled struct {
	tree             string
	objects, outputs []string
}

func (b *bench) compile(ctx context.Context, targets int) (*compiled, error) {
	return b.compileProject(ctx, strconv.Itoa(targets), layered(targets))
}

func (b *bench) compileProject(ctx context.Context, name string, generate project) (*compiled, error) {
	tree, err := b.configure(ctx, name, generate)
	if err != nil {
		return nil, err
	}
	listing, err := output(ctx, "ninja", "-C", tree, "-t", "targets", "all")
	if err != nil {
		return nil, err
	}
	c := &compiled{tree: tree}
	for line := range strings.Lines(listing) {
		switch name, rule, _ := strings.Cut(line, ": "); {
		case strings.Contains(rule, "_COMPILER_"):
			c.objects = append(c.objects, name)
		case strings.Contains(rule, "_LINKER_"):
			c.outputs = append(c.outputs, name)
		}
	}
	if _, err := output(ctx, append([]string{"ninja", "-C", tree}, c.objects...)...); err != nil {
		return nil, err
	}
	return c, c.removeOutputs(ctx)
}

func (c *compiled) removeOutputs(context.Context) error {
	for _, name := range c.outputs {
		if err := os.Remove(filepath.Join(c.tree, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// lineLength counts the bytes of all link and archive commands.
func (c *compiled) lineLength(ctx context.Context) (float64, error) {
	commands, err := output(ctx, append([]string{"ninja", "-C", c.tree, "-t", "commands", "-s"}, c.outputs...)...)
	return float64(len(commands)), err
}

func (b *bench) manyTargets(ctx context.Context) ([]row, error) {
	c, err := b.compile(ctx, 300)
	if err != nil {
		return nil, err
	}
	link := job{args: []string{"ninja", "-C", c.tree, "-j", strconv.Itoa(runtime.NumCPU())}}
	startOver := func(ctx context.Context) error {
		defer settle()
		return errors.Join(c.removeOutputs(ctx), b.emptyCache(ctx))
	}
	shared, sharedErr := c.bottomLibrary("SHARED")
	static, staticErr := c.bottomLibrary("STATIC")
	if err := errors.Join(sharedErr, staticErr); err != nil {
		return nil, err
	}
	checks := []struct {
		work    string
		prepare func(context.Context) error
		goal    float64
	}{
		{"check, 300 targets, cache empty", startOver, 15},
		{"  nothing changed", nil, 130},
		{"  the first edit after that", shared.edit(&shared.body), 0},
		{"  a new body in a shared library", shared.edit(&shared.body), 100},
		{"  a new call there", shared.edit(&shared.call), 0},
		{"  a new function there", shared.edit(&shared.function), 0},
		{"  a new body in a static library", static.edit(&static.body), 100},
		{"  a new call there", static.edit(&static.call), 0},
		{"  a new function there", static.edit(&static.function), 0},
	}
	jobs := []job{link}
	for _, check := range checks {
		jobs = append(jobs, b.check(c.tree, check.prepare))
	}
	costs, err := b.race(ctx, jobs...)
	if err = errors.Join(err, shared.restore(), static.restore()); err != nil {
		return nil, err
	}
	var rows []row
	for i, check := range checks {
		rows = append(rows, faster(check.work, costs[i+1], "mold", costs[0], check.goal))
	}
	return rows, nil
}

func (b *bench) scaling(ctx context.Context) ([]row, error) {
	var jobs []job
	var lengths []float64
	for _, targets := range []int{300, 3000} {
		c, err := b.compile(ctx, targets)
		if err != nil {
			return nil, err
		}
		length, err := c.lineLength(ctx)
		if err != nil {
			return nil, err
		}
		jobs, lengths = append(jobs, b.check(c.tree, b.emptyCache)), append(lengths, length)
	}
	costs, err := b.race(ctx, jobs...)
	if err != nil {
		return nil, err
	}
	small, large, growth := costs[0], costs[1], lengths[1]/lengths[0]
	return []row{
		slower(fmt.Sprintf("check, 3,000 targets, link lines %.1fx as long", growth), large, "300 targets", small, growth),
		memory(large, "300 targets", small, growth),
	}, nil
}
