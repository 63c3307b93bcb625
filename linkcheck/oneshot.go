package linkcheck

import (
	"context"

	"linkgraph/cmakeparse"
	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
)

// Check is Checker.Check for a caller with one question, as are the functions below.
func Check(ctx context.Context, tree *cmakeparse.Tree, options Options) (*Report, error) {
	c := NewChecker(tree, options)
	defer c.Close()
	return c.Check(ctx)
}

// Explain is Checker.Explain.
func Explain(ctx context.Context, tree *cmakeparse.Tree, name string, options Options) (*Explanation, *Report, error) {
	c := NewChecker(tree, options)
	defer c.Close()
	return c.Explain(ctx, name)
}

// Why is Checker.Why.
func Why(ctx context.Context, tree *cmakeparse.Tree, target, name string, options Options) ([]Answer, error) {
	c := NewChecker(tree, options)
	defer c.Close()
	return c.Why(ctx, target, name)
}

// TakeSurvey is Checker.Survey.
func TakeSurvey(ctx context.Context, tree *cmakeparse.Tree, targets []*graph.Target, options Options) (*Survey, error) {
	c := NewChecker(tree, options)
	defer c.Close()
	return c.Survey(ctx, targets)
}

// Crossings is Checker.Crossings. It compiles nothing.
func Crossings(ctx context.Context, tree *cmakeparse.Tree) (map[*graph.Edge][]string, error) {
	c := NewChecker(tree, Options{Compile: CompileOptions{Mode: CompileNever}})
	defer c.Close()
	return c.Crossings(ctx)
}

// Fix is Checker.Fix.
func Fix(ctx context.Context, tree *cmakeparse.Tree, options FixOptions) (*Patch, error) {
	c := NewChecker(tree, options.Options)
	defer c.Close()
	return c.Fix(ctx, TrialOptions{Wanted: options.Wanted, Trying: options.Trying})
}

// Verify is Checker.Verify.
func Verify(ctx context.Context, tree *cmakeparse.Tree, options FixOptions) (*Report, error) {
	c := NewChecker(tree, options.Options)
	defer c.Close()
	return c.Verify(ctx, TrialOptions{Wanted: options.Wanted, Trying: options.Trying})
}

// FixOptions join Options and TrialOptions.
type FixOptions struct {
	Options
	Wanted func(*finding.Finding) bool
	Trying func(title string)
}
