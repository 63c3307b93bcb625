package objects

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/lists"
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
		s.inTree(units[i])
		return nil
	})
	if err != nil || s.compiler == nil {
		return err
	}
	if s.compiler.limits.Mode != Never && s.options.Unpatched == nil && s.options.Base == nil {
		current := slices.DeleteFunc(units, func(unit *build.Unit) bool { return s.inTree(unit).Kind != Current })
		s.background.Go(func() { s.takeSnapshots(current) })
	}
	tasks := s.tasks()
	if len(tasks) == 0 {
		return nil
	}
	budgeted := ctx
	if budget := s.compiler.limits.Budget; budget > 0 {
		var cancel context.CancelFunc
		start := time.Now()
		if s.options.Base != nil {
			start = s.compiler.made // the configurations share one budget
		}
		budgeted, cancel = context.WithDeadline(ctx, start.Add(budget))
		defer cancel()
	}
	b := newBatch(s, tasks)
	err = b.run(ctx, budgeted)
	s.superseded = map[string]bool{}
	for _, t := range tasks {
		s.refreshed[t.unit] = t.outcome
		// Another run may put its object in the cache.
		if !t.Proves() && t.Kind != Missing {
			s.volatile.Store(true)
		}
		if t.object != nil || t.err != nil {
			s.superseded[s.store.Canonical(t.unit.Object)] = true
		}
	}
	return err
}

// Wait returns when the work that Refresh left running is done.
func (s *Set) Wait() { s.background.Wait() }

// tasks lists the units that are not current, those most likely to matter first.
func (s *Set) tasks() []*task {
	var tasks []*task
	missing := false
	for _, product := range s.plan.Products {
		for _, unit := range product.Units {
			if evidence := s.inTree(unit); evidence.Kind != Current {
				tasks = append(tasks, &task{unit: unit, product: product, outcome: outcome{Evidence: evidence}})
				missing = missing || evidence.Kind == Missing
			}
		}
	}
	mode := s.compiler.limits.Mode
	isDue := func(*task) bool { return true }
	if missing && mode != All && (s.options.Base == nil || mode == Never) {
		isDue = s.dueSinceLastBuild()
	}
	var wanted map[*build.Product]bool
	if s.options.Wanted != nil {
		wanted = s.withInputs(slices.DeleteFunc(slices.Clone(s.plan.Products), func(p *build.Product) bool { return !s.options.Wanted[p.Target.Name] }))
	}
	// Looking up each source of a tree that was only configured would double the time of its check.
	// Asking for the mark also ties a cached report to it.
	neverCompiled := false
	if missing {
		_, err := s.store.Stat(s.compiler.blobs.Path(s.compiledMark()))
		neverCompiled = err != nil
	}
	tasks = slices.DeleteFunc(tasks, func(t *task) bool {
		due := t.Kind != Missing || isDue(t)
		t.mayRun = due && mode != Never && (wanted == nil || wanted[t.product]) && s.CommandDoubt(t.product) == ""
		return !due && neverCompiled
	})
	leeway := s.leeways()
	for _, t := range tasks {
		t.rank, t.leeway = s.rank(t), leeway(t.product, t.unit)
	}
	slices.SortStableFunc(tasks, func(a, b *task) int { return int(a.rank) - int(b.rank) })
	return tasks
}

// compiledMark names the entry that is marked whenever a source with no object in the tree is compiled.
func (s *Set) compiledMark() cache.Key { return cache.NewKey("compiled 1", s.plan.BuildDir) }

// dueSinceLastBuild tells the missing objects that the user's next build will make from those of targets that
// they never build. It takes a target for built if it has any object or is new, and then all that it links too.
func (s *Set) dueSinceLastBuild() func(*task) bool {
	lastBuild := s.lastBuild()
	if lastBuild.IsZero() {
		return func(*task) bool { return false }
	}
	builtOrNew := func(unit *build.Unit) bool {
		if s.inTree(unit).Kind != Missing || !s.plan.History.Listed(unit) {
			return true
		}
		info, err := s.store.Stat(unit.Source)
		return err == nil && info.ModTime().After(lastBuild) && s.Steps.inSources(unit.Source)
	}
	built := slices.DeleteFunc(slices.Clone(s.plan.Products), func(p *build.Product) bool { return !slices.ContainsFunc(p.Units, builtOrNew) })
	due := s.withInputs(built)
	return func(t *task) bool { return due[t.product] }
}

// withInputs adds the products that go into these, directly or not.
func (s *Set) withInputs(queue []*build.Product) map[*build.Product]bool {
	all := map[*build.Product]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if !all[queue[0]] {
			all[queue[0]] = true
			queue = append(queue, lists.Distinct(s.options.Inputs(queue[0]), s.options.Maker)...)
		}
	}
	return all
}

// rank is how likely a source is to hold the change that breaks a link.
type rank uint8

const (
	editedItself rank = iota
	// ownHeaderEdited is for the source that defines what an edited header declares.
	ownHeaderEdited
	headerEdited
	otherwiseDue
)

func (s *Set) rank(t *task) rank {
	object, err := s.store.Stat(t.unit.Object)
	if err != nil {
		if s.plan.History.Listed(t.unit) {
			return otherwiseDue
		}
		return editedItself
	}
	stem := func(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
	best := otherwiseDue
	for _, path := range s.read(t.unit) {
		switch file := s.sourceFile(path); {
		case !file.gone && !file.modified.After(object.ModTime()):
		case path == t.unit.Source:
			return editedItself
		case stem(path) == stem(t.unit.Source):
			best = ownHeaderEdited
		default:
			best = min(best, headerEdited)
		}
	}
	return best
}

// CutShort names a source that the budget left no time for, or returns "".
func (s *Set) CutShort() string {
	return first(s.plan.Products, func(product *build.Product) string {
		if at := slices.IndexFunc(product.Units, func(unit *build.Unit) bool { return s.refreshed[unit].Reason == outOfBudget }); at >= 0 {
			return s.plan.Relative(product.Units[at].Source)
		}
		return ""
	})
}
