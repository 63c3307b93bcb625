package objects

import (
	"context"
	"errors"
	"os"

	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/compiler"
	"linkgraph/linkcheck/internal/lto"
	"linkgraph/linkcheck/internal/objfile"
)

// Optimise returns what the compiler makes of a link's bytecode, or nothing if that cannot be had within the limits.
func (c *Compiler) Optimise(ctx context.Context, tool lto.Tool, job *lto.Job) []*objfile.Object {
	program, err := os.Stat(tool.Program)
	if err != nil {
		return nil
	}
	key := cache.NewKey("optimised 1", cache.Stamp(program), job.Sum(tool))
	defer c.claim(key)()
	made, known := cache.GetValue[[][]byte](c.blobs, key)
	if !known {
		if made, err = c.runOptimiser(ctx, key, tool, job); err != nil {
			return nil
		}
		cache.PutValue(c.blobs, key, made)
	}
	objects := make([]*objfile.Object, len(made))
	for i, data := range made {
		if objects[i], err = objfile.ParseObject("the optimiser's output", data); err != nil {
			return nil
		}
	}
	return objects
}

func (c *Compiler) runOptimiser(ctx context.Context, key cache.Key, tool lto.Tool, job *lto.Job) (made [][]byte, err error) {
	// It is one step, so a run that the budget cut short is of no use to the next.
	cutOff := cache.NewKey("cut off 1", string(key[:]), c.limits.Budget.String())
	if c.limits.Mode == Never || c.blobs.Touch(cutOff) {
		return nil, errors.New(outOfBudget)
	}
	scratch, err := c.blobs.Scratch()
	if err == nil {
		scratch, err = os.MkdirTemp(scratch, "")
	}
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	_, err = c.inTurn(ctx, func(ctx context.Context, _ compiler.Job) (_ compiler.Output, err error) {
		made, err = job.Run(ctx, tool, scratch, (&compiler.Runner{}).Exec)
		if errors.Is(err, context.DeadlineExceeded) {
			c.blobs.Put(cutOff, nil)
		}
		return compiler.Output{}, err
	}, compiler.Job{})
	for _, data := range made {
		err = errors.Join(err, objfile.Strip(data))
	}
	return made, err
}

// Budgeted returns a context that ends when compilers that start now must stop.
func (c *Compiler) Budgeted(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.limits.Budget == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, c.limits.Budget)
}
