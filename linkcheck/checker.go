// Package linkcheck predicts which targets of a build tree will fail to link or to start, and why.
package linkcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"linkgraph/cmakeparse"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/objects"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/replay"
	"linkgraph/linkcheck/internal/settings"
)

// Options say what to check.
type Options struct {
	// Targets limits the report to these targets and what they link. Empty means all.
	Targets []string
	// Linker is bfd, gold, lld or mold. Empty means the one on each link line.
	Linker string
	// HostLibraries are patterns for SONAMEs that the running machine supplies, as it does GPU drivers.
	HostLibraries []string
	// Tidy makes Check add notes on edges that could go or be PRIVATE.
	Tidy bool
	// Platforms adds warnings for what may not link on "windows" or "macos". Empty means those of the settings.
	Platforms []string
	// Package makes Check, Fix, Verify and Matrix judge the installed package too.
	Package bool
	Compile CompileOptions
	// Progress is called, never concurrently, after each link is replayed, if any is. It may be nil.
	Progress func(done, total int, target string)
}

// Checker answers questions about one state of a tree from one replay, which the first question makes.
// It is safe for concurrent use. To see files that have changed since, make a new one.
type Checker struct {
	project         Project
	tree            *cmakeparse.Tree
	plan            *build.Plan
	options         Options
	compileSettings settings.Compile
	created         time.Time
	listfiles       listfiles

	externalsLock lock
	externals     []*external // nil until they are loaded

	// base is set for another configuration of a tree. Its compiler is then that of the tree's Checker.
	base *build.Plan
	// condition is the test of an if() that its fixes go under. It may be empty.
	condition string
	// edited holds the files that a patch has changed, and installing says which package to judge.
	edited     map[string]string
	installing PackageOptions
	// rowCompiler serves all such configurations. It is made on first use.
	rowCompiler atomic.Pointer[objects.Compiler]

	// lock guards the fields below.
	lock   lock
	store  *objfile.Store // nil once closed
	result *replay.Result
	// compiler is made on first use.
	compiler *objects.Compiler
	// diagnoses are by the names of the targets asked about.
	diagnoses map[string]diagnosed
	packaged  *judgedPackage
}

// NewChecker returns a Checker that obeys no settings or ignore comments. The caller must Close it.
func NewChecker(tree *cmakeparse.Tree, options Options) *Checker {
	return newChecker(Project{NoConfigure: true}, tree, options)
}

func newChecker(project Project, tree *cmakeparse.Tree, options Options) *Checker {
	return &Checker{
		project: project, tree: tree, plan: tree.Plan(), options: options, created: time.Now(), listfiles: listfiles{readFile: project.readFile},
		compileSettings: cmp.Or(project.settings, &settings.Settings{}).Compile,
		externalsLock:   make(lock, 1), lock: make(lock, 1), store: &objfile.Store{}, diagnoses: map[string]diagnosed{},
	}
}

// forRow returns a Checker for another configuration of the tree, which the caller must close before c. All such
// share their compilers' cache, limit of jobs and budget, which is none unless the options give one.
func (c *Checker) forRow(tree *cmakeparse.Tree) *Checker {
	options := c.options
	options.Progress, options.Tidy, options.Compile.Budget = nil, false, cmp.Or(options.Compile.Budget, NoBudget)
	row := newChecker(c.project, tree, options)
	limits, _ := options.Compile.limits(c.compileSettings) // the row's replay reports the error
	c.rowCompiler.CompareAndSwap(nil, objects.NewCompiler(limits))
	row.base, row.compiler = c.plan, c.rowCompiler.Load()
	return row
}

// Tree returns the tree that is checked.
func (c *Checker) Tree() *cmakeparse.Tree { return c.tree }

// Close waits for the question in hand, and unmaps the files that were read. Answers stay valid.
func (c *Checker) Close() {
	_ = c.externalsLock.acquire(context.Background())
	defer c.externalsLock.release()
	closeExternals(c.externals)
	_ = c.lock.acquire(context.Background())
	defer c.lock.release()
	if c.store != nil {
		c.store.Close()
	}
	if c.compiler != nil && c.base == nil {
		c.compiler.Close()
	}
	if shared := c.rowCompiler.Swap(nil); shared != nil {
		shared.Close()
	}
	c.store, c.result, c.compiler = nil, nil, nil
}

// withStore runs work that reads mapped files, one at a time.
func (c *Checker) withStore(ctx context.Context, work func() error) error {
	if err := c.lock.acquire(ctx); err != nil {
		return err
	}
	defer c.lock.release()
	if c.store == nil {
		return errors.New("the checker is closed")
	}
	err := objfile.Guard(work)
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	// A probe that was cut short and a half-written file are memoised like any answer.
	if ctx.Err() != nil || errors.Is(err, objfile.ErrChanged) {
		c.store.Close()
		c.store, c.result, c.packaged = &objfile.Store{}, nil, nil
		clear(c.diagnoses)
	}
	return err
}

// withReplay gives use the tree's replay, which points into mapped files and must not outlive the call.
func (c *Checker) withReplay(ctx context.Context, use func(*replay.Result) error) error {
	return c.withStore(ctx, func() error {
		if c.result == nil {
			result, err := c.replay(ctx, c.plan)
			if err != nil {
				return err
			}
			c.result = result
		}
		return use(c.result)
	})
}

func (o Options) validateLinker() error {
	if o.Linker != "" && !slices.Contains(linker.Kinds, linker.Kind(o.Linker)) {
		return fmt.Errorf("unknown linker %q; choose from %v", o.Linker, linker.Kinds)
	}
	return nil
}

// replay runs the tree's plan, or that of a trial patch to it. It borrows no object for the exact targets.
func (c *Checker) replay(ctx context.Context, plan *build.Plan, exact ...string) (*replay.Result, error) {
	options := replay.Options{Linker: linker.Kind(c.options.Linker), HostLibraries: c.options.HostLibraries, Exact: exact}
	if err := c.options.validateLinker(); err != nil {
		return nil, err
	}
	limits, err := c.options.Compile.limits(c.compileSettings)
	if err != nil {
		return nil, err
	}
	if options.Wanted, err = selectTargets(c.tree, c.options.Targets); err != nil {
		return nil, err
	}
	if c.compiler == nil {
		c.compiler = objects.NewCompiler(limits)
	}
	options.Compiler, options.Base = c.compiler, c.base
	if plan == c.plan {
		options.Progress = c.options.Progress
	} else {
		options.Unpatched = c.plan
	}
	return replay.Run(ctx, plan, c.store, options)
}

// lock is a mutex whose wait can be cancelled. It must have room for one.
type lock chan struct{}

func (l lock) acquire(ctx context.Context) error {
	if ctx.Err() == nil {
		select {
		case l <- struct{}{}:
			return nil
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (l lock) release() { <-l }
