// Package replay takes a plan, and gives each linked target's failures and verdict. It replays every
// link on the predicted outputs of those before it, and then starts each output with the loader model.
package replay

import (
	"context"
	"slices"
	"sync"
	"time"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/driver"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objects"
	"linkgraph/linkcheck/internal/objfile"
)

// Options say how to replay.
type Options struct {
	// Linker replaces the one on each line, unless it is empty.
	Linker   linker.Kind
	Progress func(done, total int, target string)
	// HostLibraries are patterns for SONAMEs that the running machine supplies.
	HostLibraries loader.HostLibraries
	// Unpatched is set when the plan is a trial of a patch to this one.
	Unpatched *build.Plan
	// Base is set when the plan is another configuration of this one, whose objects it may borrow.
	Base *build.Plan
	// Exact names the targets whose objects may not be borrowed.
	Exact []string
	// Wanted holds the names of the targets whose sources may be compiled. Nil means all.
	Wanted map[string]bool
	// Compiler is nil if only the tree's own objects count.
	Compiler *objects.Compiler
	// Driver is asked in place of the real compiler drivers, unless it is nil.
	Driver Driver
}

// Driver turns a driver's command into the linker's. It is described at driver.Prober.
type Driver interface {
	Expand(context.Context, driver.Command, linker.Kind) (*driver.Expansion, error)
	Rejected(ctx context.Context, expansion *driver.Expansion, line *linker.Line) []string
	Volatile() bool
}

// Result is what building a plan will do. It lives as long as its Store, and is not for concurrent use.
type Result struct {
	*Files
	Plan    *build.Plan
	Store   *objfile.Store
	Objects *objects.Set
	// Links has one entry for each program, shared library and module, in the plan's order.
	Links     []*Link
	Failures  []*Failure
	Libraries *Libraries
	Sources   *Sources

	options       Options
	shared        *linkSetting
	started       time.Time
	prerequisites map[*graph.Target][]*build.Product
	dlls          map[string]*Link
}

// Run replays a plan. An error means that there is no verdict.
func Run(ctx context.Context, plan *build.Plan, store *objfile.Store, options Options) (*Result, error) {
	exact := map[string]bool{}
	for _, name := range options.Exact {
		exact[name] = true
	}
	optimise := map[*build.Product]bool{}
	for {
		r := newResult(plan, store, options, exact)
		r.shared.optimise = optimise
		r, err := run(ctx, r)
		if err != nil || !r.distrustBorrowed(exact) && !r.doubtsOptimiser(optimise) {
			return r, err
		}
	}
}

// doubtsOptimiser adds the links whose bytecode may or may not keep a failing reference, and reports whether there
// are any. Optimising takes as long as the real link, so it is done for no other.
func (r *Result) doubtsOptimiser(optimise map[*build.Product]bool) bool {
	known := len(optimise)
	for _, f := range r.Failures {
		if f.Doubt == linker.OptimiserDoubt && r.options.Compiler != nil && !slices.ContainsFunc(r.Prerequisites(f.Home.Target), r.unproven) {
			optimise[f.Home.Product] = true
		}
	}
	return len(optimise) > known
}

func (r *Result) unproven(product *build.Product) bool { return r.Objects.Unproven(product) != "" }

// distrustBorrowed adds to exact the targets whose borrowed objects are behind a failure, and reports whether there are any.
func (r *Result) distrustBorrowed(exact map[string]bool) bool {
	known := len(exact)
	for _, link := range lists.Distinct(r.Failures, func(f *Failure) *Link {
		if r.options.Base == nil || f.Severity() == finding.Note || f.How == Unanalysed {
			return nil
		}
		return f.Link
	}) {
		for _, product := range r.Prerequisites(link.Target) {
			if r.Objects.Borrows(product) {
				exact[product.Target.Name] = true
			}
		}
	}
	return len(exact) > known
}

func run(ctx context.Context, r *Result) (*Result, error) {
	if err := inParallel(ctx, r.Links, func(link *Link) error { return link.readCommand(ctx) }); err != nil {
		return nil, err
	}
	// From here on each product's inputs are known, and so freshness can be judged.
	defer r.Objects.Wait()
	if err := r.Objects.Refresh(ctx); err != nil {
		return nil, err
	}
	r.shared.kept = loadKept(r)
	if err := r.linkAll(ctx); err != nil {
		return nil, err
	}
	if err := r.loadAll(ctx); err != nil {
		return nil, err
	}
	var saving sync.WaitGroup
	defer saving.Wait()
	saving.Go(r.shared.kept.save)
	r.Failures = collector{r}.failures()
	if err := judge(ctx, r); err != nil {
		return nil, err
	}
	return r, r.Err()
}

func newResult(plan *build.Plan, store *objfile.Store, options Options, exact map[string]bool) *Result {
	if options.Driver == nil {
		options.Driver = driver.NewProber(store.Stat, plan.Env...)
	}
	files := newFiles(plan, store)
	files.hideOutputsOf(options.Base, plan.Absent)
	files.objects = objects.New(plan, store, objects.Options{
		Inputs: files.inputs, Maker: files.maker, Unpatched: options.Unpatched, Base: options.Base, Exact: exact,
		Wanted: options.Wanted, Compiler: options.Compiler,
	})
	r := &Result{Files: files, Plan: plan, Store: store, Objects: files.objects, options: options, started: time.Now()}
	r.Libraries, r.Sources = &Libraries{files: files, Sysroots: sync.OnceValue(r.sysroots)}, &Sources{files: files}
	r.shared = &linkSetting{files: files, driver: options.Driver, linker: options.Linker, compiler: options.Compiler}
	for _, product := range plan.Products {
		if link := files.LinkOf(product.Target); link != nil {
			link.shared, r.Links = r.shared, append(r.Links, link)
		}
	}
	return r
}

// Volatile reports whether another run could answer differently while the files that the Store was asked about stay the same.
func (r *Result) Volatile() bool { return r.options.Driver.Volatile() || r.Objects.Volatile() }

func inParallel(ctx context.Context, links []*Link, work func(*Link) error) error {
	return objfile.InParallel(ctx, len(links), func(i int) error { return work(links[i]) })
}

func (r *Result) linkAll(ctx context.Context) error {
	var mu sync.Mutex
	done, budgeted := 0, ctx
	if len(r.shared.optimise) > 0 {
		var cancel context.CancelFunc
		budgeted, cancel = r.options.Compiler.Budgeted(ctx)
		defer cancel()
	}
	for _, wave := range r.schedule() {
		err := inParallel(ctx, wave, func(link *Link) error {
			err := link.predict(budgeted)
			mu.Lock()
			defer mu.Unlock()
			done++
			if r.options.Progress != nil {
				r.options.Progress(done, len(r.Links), link.Target.Name)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// schedule sorts the links into waves, each of which needs only the outputs of earlier ones.
func (r *Result) schedule() [][]*Link {
	for _, link := range r.Links {
		r.addSONAME(link)
	}
	var waves [][]*Link
	visited := map[*Link]bool{}
	var place func(link *Link)
	place = func(link *Link) {
		if visited[link] {
			return
		}
		visited[link] = true
		for _, path := range link.inputs {
			if made := r.outputs[path]; made != nil && made.link != nil && made.link != link {
				place(made.link)
				link.wave = max(link.wave, made.link.wave+1)
			}
		}
		for len(waves) <= link.wave {
			waves = append(waves, nil)
		}
		waves[link.wave] = append(waves[link.wave], link)
	}
	for _, link := range r.Links {
		place(link)
	}
	return waves
}

// Err returns the first failure to read an input in any Link.Replay so far. What was made of that replay is incomplete.
func (r *Result) Err() error {
	for _, link := range r.Links {
		if link.err != nil {
			return link.err
		}
	}
	return nil
}

// Prerequisites returns the products that a target is made from or loads, itself included.
func (r *Result) Prerequisites(target *graph.Target) []*build.Product {
	return memo.Get(&r.prerequisites, target, func() []*build.Product {
		reached, seen := []*graph.Target{target}, map[*graph.Target]bool{target: true}
		reach := func(t *graph.Target) {
			if t != nil && !seen[t] {
				seen[t], reached = true, append(reached, t)
			}
		}
		for i := 0; i < len(reached); i++ {
			for _, edge := range r.Plan.Graph.From(reached[i]) {
				reach(edge.To)
			}
			for _, input := range r.InputTargets(reached[i]) {
				reach(input)
			}
		}
		return lists.Distinct(reached, r.ProductOf)
	})
}

func (r *Result) sysroots() []string {
	return lists.Distinct(r.Links, func(link *Link) string {
		if link.Line == nil {
			return ""
		}
		return link.Line.Sysroot(link.Linker)
	})
}

// ForOtherMachine reports whether the outputs cannot be started here. That CMake was given a system's name does not
// show it, since a toolchain file may do so for this machine's own compiler.
func (r *Result) ForOtherMachine() bool {
	return r.Plan.ForWindows || r.Plan.CrossCompiling && (len(r.Links) == 0 || len(r.sysroots()) > 0 ||
		slices.ContainsFunc(r.Links, func(link *Link) bool { return !loader.RunsHere(link.Module.Arch) }))
}
