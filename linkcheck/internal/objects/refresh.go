package objects

import (
	"context"
	"slices"
	"time"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/objfile"
)

// Refresh looks for better evidence for each object that is not current, and compiles as far as the limits
// allow. It comes before any other question. An error means that ctx ended or a file was being rewritten.
func (s *Set) Refresh(ctx context.Context) error {
	var units []*build.Unit
	for _, product := range s.plan.Products {
		units = append(units, product.Units...)
	}
	err := objfile.InParallel(ctx, len(units), func(i int) error {
		s.tree.inTree(units[i])
		return nil
	})
	compiler := s.options.Compiler
	if err != nil || compiler == nil {
		return err
	}
	past := newSnapshots(s.tree, compiler)
	if compiler.limits.Mode != Never && s.options.Unpatched == nil && s.options.Base == nil {
		current := slices.DeleteFunc(units, func(unit *build.Unit) bool { return s.tree.inTree(unit).Kind != Current })
		s.background.Go(func() { past.take(current) })
	}
	tasks := scheduler{s.tree, compiler, s.CommandDoubt}.tasks()
	if len(tasks) == 0 {
		return nil
	}
	budgeted := ctx
	if budget := compiler.limits.Budget; budget > 0 {
		var cancel context.CancelFunc
		start := time.Now()
		if s.options.Base != nil {
			start = compiler.made // the configurations share one budget
		}
		budgeted, cancel = context.WithDeadline(ctx, start.Add(budget))
		defer cancel()
	}
	b := newBatch(past, tasks)
	err = b.run(ctx, budgeted)
	for _, t := range tasks {
		s.refreshed[t.unit] = t.outcome
		// Another run may put its object in the cache.
		if t.gaveUp || !t.Proves() && t.Kind != Missing {
			s.volatile = true
		}
		if t.object != nil || t.err != nil {
			s.superseded[s.store.Canonical(t.unit.Object)] = true
		}
	}
	return err
}

// Wait returns when the work that Refresh left running is done.
func (s *Set) Wait() { s.background.Wait() }

// CutShort names a source that the budget left no time for, or returns "".
func (s *Set) CutShort() string {
	return first(s.plan.Products, func(product *build.Product) string {
		if at := slices.IndexFunc(product.Units, func(unit *build.Unit) bool { return s.refreshed[unit].Reason == outOfBudget }); at >= 0 {
			return s.plan.Relative(product.Units[at].Source)
		}
		return ""
	})
}
