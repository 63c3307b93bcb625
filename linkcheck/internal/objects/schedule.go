package objects

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/lists"
)

// scheduler decides which sources may be compiled, and in what order.
type scheduler struct {
	*tree
	compiler *Compiler
	// commandDoubt is Set.CommandDoubt.
	commandDoubt func(*build.Product) string
}

// tasks lists the units that are not current, those most likely to matter first.
func (s scheduler) tasks() []*task {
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
	switch {
	case !missing || mode == All:
	case s.options.Base == nil || mode == Never:
		isDue = s.dueSinceLastBuild()
	default:
		isDue = s.dueInOtherConfiguration()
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
		t.mayRun = due && mode != Never && (wanted == nil || wanted[t.product]) && s.commandDoubt(t.product) == ""
		if !due && s.options.Base != nil && mode != Never {
			t.Reason = Excluded
			return false
		}
		return !due && neverCompiled
	})
	leeway := s.leeways()
	for _, t := range tasks {
		t.rank, t.leeway = s.rank(t), leeway(t.product, t.unit)
	}
	slices.SortStableFunc(tasks, func(a, b *task) int { return int(a.rank) - int(b.rank) })
	return tasks
}

// dueSinceLastBuild tells the missing objects that the user's next build will make from those of targets that
// they never build. It takes a target for built if it has any object or is new, and then all that it links too.
func (s scheduler) dueSinceLastBuild() func(*task) bool {
	lastBuild := s.lastBuild()
	if lastBuild.IsZero() {
		return func(*task) bool { return false }
	}
	builtOrNew := func(unit *build.Unit) bool {
		if s.inTree(unit).Kind != Missing || !s.plan.History.Listed(unit) {
			return true
		}
		info, err := s.store.Stat(unit.Source)
		return err == nil && info.ModTime().After(lastBuild) && s.steps.inSources(unit.Source)
	}
	built := slices.DeleteFunc(slices.Clone(s.plan.Products), func(p *build.Product) bool { return !slices.ContainsFunc(p.Units, builtOrNew) })
	due := s.withInputs(built)
	return func(t *task) bool { return due[t.product] }
}

// dueInOtherConfiguration takes the targets of the default build, those that the user builds besides or has named,
// and all that these link.
func (s scheduler) dueInOtherConfiguration() func(*task) bool {
	built := map[string]bool{}
	for _, product := range s.options.Base.Products {
		built[product.Target.Name] = slices.ContainsFunc(product.Units, func(unit *build.Unit) bool {
			_, err := s.store.Stat(unit.Object)
			return err == nil
		})
	}
	due := s.withInputs(slices.DeleteFunc(slices.Clone(s.plan.Products), func(p *build.Product) bool {
		return !built[p.Target.Name] && !s.options.Wanted[p.Target.Name] && s.plan.History.Excluded(p)
	}))
	return func(t *task) bool { return due[t.product] }
}

// withInputs adds the products that go into these, directly or not.
func (s scheduler) withInputs(queue []*build.Product) map[*build.Product]bool {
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

func (s scheduler) rank(t *task) rank {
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

// compiledMark names the entry that is marked whenever a source with no object in the tree is compiled.
func (t *tree) compiledMark() cache.Key { return cache.NewKey("compiled 1", t.plan.BuildDir) }
