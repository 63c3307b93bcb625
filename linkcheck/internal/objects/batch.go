package objects

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/compiler"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// task is the search for one unit's object.
type task struct {
	unit    *build.Unit
	product *build.Product
	rank    rank
	leeway  compiler.Leeway
	// mayRun is set if the compiler may be run for it.
	mayRun bool
	outcome

	// now is the compile that the next build will run. before made the tree's object, and has no Command if that is not known.
	now, before source
	// text names the object. It is zero until the source is preprocessed.
	text        textKeys
	mustCompile bool
	// gaveUp is set if another run may do better with the same files.
	gaveUp bool
}

// outcome is the best evidence for a unit.
type outcome struct {
	Evidence
	// object is nil if the tree's own stands.
	object *objfile.Object
	err    *compiler.Error
}

// batch settles the tasks of one plan.
type batch struct {
	*tree
	compiler *Compiler
	past     *snapshots
	// planned has the files as the next build will find them.
	planned *view
	// headerSet tells a row of a matrix from those that configure other headers.
	headerSet string
	tasks     []*task
	// sources holds the compiles of the tasks that lookUp left open.
	sources map[*task][]source
	runner  *compiler.Runner
	// keepsDebugInfo is set if the linker may drop a symbol that only debug information would have kept.
	keepsDebugInfo bool
	shadows        memo.Results[*view, *compiler.Shadow]
	changes        memo.Table[[2]*text, change]

	reported map[*task]bool
}

func newBatch(past *snapshots, tasks []*task) *batch {
	b := &batch{tree: past.tree, compiler: past.compiler, past: past, tasks: tasks, reported: map[*task]bool{}}
	b.planned = newView(&b.compiler.disk, b.store, b.overlay)
	b.planned.absent = b.absent
	if b.options.Base != nil {
		b.headerSet = b.planned.configuredHeaders()
	}
	b.runner = &compiler.Runner{Scratch: b.compiler.blobs.Scratch, Env: b.plan.Env, Stat: b.store.Stat}
	b.keepsDebugInfo = slices.ContainsFunc(b.plan.Products, func(product *build.Product) bool {
		return product.Link != nil && slices.ContainsFunc(product.Link.Args, func(arg string) bool { return strings.Contains(arg, "-gc-sections") })
	})
	return b
}

// run goes from the cheapest evidence to the dearest, so that a budget is spent where it settles most. Only
// the sources that were edited themselves are compiled before the others are preprocessed.
func (b *batch) run(ctx, budgeted context.Context) error {
	if err := objfile.InParallel(ctx, len(b.tasks), func(i int) error { return b.lookUp(ctx, b.tasks[i]) }); err != nil {
		return err
	}
	b.tasks = slices.DeleteFunc(slices.Clone(b.tasks), func(t *task) bool { return t.Proves() || t.now.Command == nil || !t.mayRun })
	if len(b.tasks) == 0 {
		return nil
	}
	if slices.ContainsFunc(b.tasks, func(t *task) bool { return t.Kind == Missing }) {
		defer b.compiler.blobs.Mark(b.compiledMark())
	}
	b.sources = map[*task][]source{}
	for _, t := range b.tasks {
		b.sources[t] = []source{t.now, t.before}
	}
	err := b.each(b.tasks, func(t *task) {
		b.preprocess(budgeted, t)
		if t.mustCompile && t.rank == editedItself && !b.wasCutOff(t) {
			b.compile(budgeted, t)
		}
	})
	// A source that takes longer than the whole budget must not keep the others from their turn on every run.
	var quick, slow []*task
	for _, t := range b.tasks {
		if t.mustCompile && b.wasCutOff(t) {
			slow = append(slow, t)
		} else if t.mustCompile {
			quick = append(quick, t)
		}
	}
	b.tasks, b.reported = slices.Concat(quick, slow), map[*task]bool{}
	return cmp.Or(err, b.each(b.tasks, func(t *task) { b.compile(budgeted, t) }), ctx.Err())
}

func (b *batch) each(tasks []*task, work func(*task)) error {
	var group errgroup.Group
	group.SetLimit(b.compiler.limits.Jobs)
	for _, t := range tasks {
		group.Go(func() error {
			return objfile.Guard(func() error {
				work(t)
				return nil
			})
		})
	}
	return group.Wait()
}

func (b *batch) progress(t *task) {
	b.compiler.reporting.Lock()
	defer b.compiler.reporting.Unlock()
	if report := b.compiler.limits.Progress; report != nil {
		b.reported[t] = true
		report(len(b.reported), len(b.tasks), b.plan.Relative(t.unit.Source))
	}
}

// giveUp leaves a task with the tree's object, if there is one, and says why.
func (b *batch) giveUp(ctx context.Context, t *task, err error) {
	t.mustCompile, t.gaveUp = false, true
	if ctx.Err() != nil {
		t.Reason = outOfBudget
	} else {
		t.Reason = fmt.Sprintf("%s could not be compiled: %v", b.plan.Relative(t.unit.Source), err)
	}
}

// lookUp runs no compiler on the source. It leaves now.Command nil for a unit that cannot be compiled.
func (b *batch) lookUp(ctx context.Context, t *task) error {
	if t.Reason == Excluded {
		return nil
	}
	if reason := b.waitsOn(t.unit, b.read(t.unit)); reason != "" {
		if t.mayRun {
			t.Reason = reason
		}
		return nil
	}
	command, err := b.parse(t.unit, b.plan.History.Command)
	if err != nil {
		if t.mayRun {
			t.Reason += ", and " + err.Error()
		}
		return nil
	}
	t.now = source{command, b.planned}
	t.before = b.lastCompile(t)
	switch {
	case t.before.Command == nil:
	case b.unaffected(ctx, t.unit, t.before, t.now):
		t.Evidence = Evidence{Kind: Cached}
		return nil
	case t.leeway != compiler.Exact && b.unaffected(ctx, t.unit, t.before.relaxed(t.leeway), t.now.relaxed(t.leeway), compiler.PICMacros...):
		t.Evidence = Evidence{Kind: Borrowed}
		return nil
	}
	key, err := b.manifestKey(ctx, t.now)
	if err != nil {
		b.giveUp(ctx, t, err)
		t.now.Command = nil
	} else if entry, ok := b.compiler.findText(b.manifests(key, t.now), t.now); ok {
		b.settle(t, entry)
	}
	return nil
}

// lastCompile returns the compile that made the tree's object. It has no Command if that cannot be repeated.
func (b *batch) lastCompile(t *task) source {
	object, err := b.store.Stat(t.unit.Object)
	if err != nil || t.Kind == Unrecorded || len(b.headers(t.unit)) == 0 && t.now.Preprocesses() {
		return source{}
	}
	before := source{t.now.Command, b.past.viewAtCompile(t.unit)}
	if b.plan.History.CompiledBy(t.unit) != build.SameCommand {
		before.Command, _ = b.parse(t.unit, b.past.lastCommand)
	}
	if before.files == nil || before.Command == nil || findsNewHeader(before, b.read(t.unit), object.ModTime()) {
		return source{}
	}
	return before
}

func (b *batch) parse(unit *build.Unit, read func(*build.Unit) (*build.Command, error)) (*compiler.Command, error) {
	words, err := read(unit)
	if err != nil {
		return nil, err
	}
	command, err := compiler.Parse(words, unit)
	if err == nil && b.keepsDebugInfo {
		command.KeepDebugInfo()
	}
	return command, err
}

// waitsOn says why one of the files that a unit reads is not yet as the build will find it, or returns "".
func (b *batch) waitsOn(unit *build.Unit, read []string) string {
	if b.planned.text(unit.Source) == nil {
		if b.steps.inSources(unit.Source) && !b.steps.mention(filepath.Base(unit.Source)) {
			return b.plan.Relative(unit.Source) + " is missing or cannot be read"
		}
		return b.plan.Relative(unit.Source) + " waits on a custom command"
	}
	for _, path := range read {
		if b.sourceFile(path).linksToReplaced {
			return b.plan.Relative(path) + " is a symbolic link to a file whose new text is not on disk"
		}
		if b.sourceFile(path).generated {
			if edited := b.newSearch().behindGenerated(path); edited != "" {
				return changed(edited) + ", and a custom command will make " + filepath.Base(path) + " again"
			}
		}
	}
	return ""
}

func (b *batch) manifestKey(ctx context.Context, from source) (cache.Key, error) {
	identity, err := b.runner.Identity(ctx, from.Command)
	return cache.NewKey(slices.Concat([]string{"manifest 4", identity}, b.runner.SearchVariables(), from.Words())...), err
}

// manifests returns where a command's texts are listed. A row with headers of its own also has a list of its own,
// since a hundred rows would crowd each other out of one.
func (b *batch) manifests(key cache.Key, from source) []cache.Key {
	if b.headerSet == "" || from.files != b.planned {
		return []cache.Key{key}
	}
	return []cache.Key{cache.NewKey(string(key[:]), b.headerSet), key}
}

// treeTextKey names the entry that holds the text of the tree's object.
func (b *batch) treeTextKey(unit *build.Unit) cache.Key {
	info, _ := b.store.Stat(unit.Object)
	return cache.NewKey("text of 3", unit.Object, cache.Stamp(info))
}

// settle takes the object for a text from the tree or the cache, if either has it.
func (b *batch) settle(t *task, entry manifestEntry) {
	t.text = entry.Text
	if reason := b.waitsOn(t.unit, entry.Read); reason != "" {
		t.Reason, t.now.Command = reason, nil
		return
	}
	old, _ := cache.GetValue[textKeys](b.compiler.blobs, b.treeTextKey(t.unit))
	b.take(t, old)
}

// take reports whether it found an object with the task's text. old is that of the tree's object, if it is known.
func (b *batch) take(t *task, old textKeys) bool {
	for leeway, key := range t.text[:t.leeway+1] {
		kind := Cached
		if leeway != int(compiler.Exact) {
			kind = Borrowed
		}
		if key == (cache.Key{}) {
			continue
		}
		if key == old[leeway] {
			t.Evidence = Evidence{Kind: kind}
			return true
		}
		data, ok := b.compiler.blobs.Get(key)
		if ok && kind == Borrowed && len(data) == len(key) {
			data, ok = b.compiler.blobs.Get(cache.Key(data))
		}
		if ok && b.accept(t, data, kind) == nil {
			return true
		}
	}
	return false
}

func (b *batch) accept(t *task, data []byte, kind Kind) error {
	object, err := objfile.ParseObject(b.store.Canonical(t.unit.Object), data)
	if err == nil {
		t.outcome = outcome{Evidence: Evidence{Kind: kind}, object: object}
	}
	return err
}
