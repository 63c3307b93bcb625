package linkcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"linkgraph/cmakeparse"
	"linkgraph/linkcheck/internal/matrix"
	"linkgraph/linkcheck/internal/settings"
)

const (
	defaultConfigureTimeout = 10 * time.Minute
	// These bound the memory. A replay keeps every core busy by itself, and CMake only one.
	mostReplays    = 3
	mostConfigures = 8
)

// matrixRun configures and judges the rows of one matrix.
type matrixRun struct {
	*rowJudge
	options MatrixOptions
	choice  matrix.Choice
	// named are the rows that the choice names, which flips start from.
	named   []matrix.Row
	listing bool

	// rows are those of this shard, in order.
	rows   []*row
	own    *row
	pruned int
	// dealt counts the rows that were given to any shard.
	dealt int

	mu          sync.Mutex
	done, total int
}

// row is a configuration with what is kept of it once its tree is released.
type row struct {
	Configuration
	settings matrix.Row
	// index is its place in this shard, or -1 if it is another's.
	index int
	// from is the row that it flips one option of.
	from *row
	// flips are those that it offers, if options are flipped on top of it.
	flips   matrix.Row
	flipped bool
	// selected are those of the named targets that it has.
	selected []string
	rowTraits
}

func newMatrixRun(ctx context.Context, c *Checker, options MatrixOptions) (*matrixRun, error) {
	if c.project.NoConfigure && c.project.settings != nil {
		return nil, errors.New("other configurations are made by running CMake, which --no-configure forbids")
	}
	if options.Shard < min(options.Shards, 1) || options.Shard > options.Shards || options.Shards < 0 {
		return nil, fmt.Errorf("there is no shard %d of %d", options.Shard, options.Shards)
	}
	m := &matrixRun{options: options, choice: options.over(c.project.settings)}
	if len(options.Skip) > 0 && m.choice.Flips() == 0 {
		return nil, errors.New("--skip leaves out options that are flipped, and with --vary, --preset or --toolchain none is unless --depth is given")
	}
	var err error
	if m.named, _, err = m.choice.Rows(); err != nil {
		return nil, err
	}
	if err := matrix.Validate(c.plan, c.tree.Presets, m.named); err != nil {
		return nil, err
	}
	variants, err := cmakeparse.NewVariants(ctx, c.tree, max(cmp.Or(m.choice.Timeout, defaultConfigureTimeout), 0))
	if err != nil {
		return nil, err
	}
	m.rowJudge = newRowJudge(c, variants, nil)
	if err := m.requireUsed(ctx); err != nil {
		m.close()
		return nil, err
	}
	return m, nil
}

func (o MatrixOptions) choice() matrix.Choice {
	return matrix.Choice{Vary: o.Vary, Presets: o.Presets, Toolchains: o.Toolchains, Skip: o.Skip, Depth: o.Depth, Timeout: o.ConfigureTimeout}
}

// over fills in what the options leave open. Rows that they name replace those of the settings.
func (o MatrixOptions) over(set *settings.Settings) matrix.Choice {
	choice, under := o.choice(), cmp.Or(set, &settings.Settings{}).Matrix
	if !choice.NamesRows() {
		choice.Vary, choice.Presets, choice.Toolchains, choice.Depth = under.Vary, under.Presets, under.Toolchains, cmp.Or(choice.Depth, under.Depth)
	}
	choice.Skip, choice.Timeout = slices.Concat(choice.Skip, under.Skip), cmp.Or(choice.Timeout, under.Timeout)
	return choice
}

// requireUsed refuses a variable that no row reads, since CMake would give the same project under another name.
func (m *matrixRun) requireUsed(ctx context.Context) error {
	for _, setting := range m.named[0] {
		if _, cached := m.checker.plan.Cache[setting.Name]; cached || !setting.IsVariable() || setting.Name == matrix.SharedLibs {
			continue
		}
		mayUse := func(settings matrix.Row) bool {
			if !slices.Contains(settings, setting) {
				return false
			}
			tree, err := m.configure(ctx, settings)
			return err != nil || !slices.Contains(tree.Plan().Unused, setting.Name)
		}
		if !slices.ContainsFunc(m.named, mayUse) {
			return matrix.Unused(m.checker.plan, setting.Name)
		}
	}
	return nil
}

func (m *matrixRun) close() { _ = m.variants.Close() }

// explore visits the named rows, their flips, what those reveal, and last the flips that can interact.
func (m *matrixRun) explore(ctx context.Context) error {
	m.outlines = m.choice.Flips() > 1
	var wave []*row
	for _, settings := range m.named {
		wave = append(wave, m.add(settings, m.deal(), nil))
	}
	var visited []*row
	for len(wave) > 0 {
		for _, r := range wave {
			r.flipped = m.choice.Flips() > 0
		}
		if err := m.visitAll(ctx, wave); err != nil {
			return err
		}
		visited, wave = append(visited, wave...), m.flipsOf(wave)
	}
	if !m.outlines {
		return nil
	}
	for _, base := range visited[:len(m.named)] {
		joined, err := m.combinations(base, visited)
		if err != nil {
			return err
		}
		wave = append(wave, joined...)
	}
	m.outlines = false
	return m.visitAll(ctx, wave)
}

// requireTargets refuses a name that neither the tree nor any row has. An option may add the target.
func (m *matrixRun) requireTargets() error {
	for _, name := range m.targets {
		_, err := FindTarget(m.checker.tree, name)
		if err != nil && !slices.ContainsFunc(m.rows, func(r *row) bool { return slices.Contains(r.selected, name) }) {
			return err
		}
	}
	return nil
}

// deal gives the next row to a shard, and reports whether that is this one.
func (m *matrixRun) deal() bool {
	m.dealt++
	return m.isMine(m.dealt - 1)
}

func (m *matrixRun) isMine(number int) bool {
	return m.options.Shards == 0 || number%m.options.Shards == m.options.Shard-1
}

func (m *matrixRun) add(settings matrix.Row, mine bool, from *row) *row {
	r := &row{Configuration: newConfiguration(settings), settings: settings, index: -1, from: from}
	if mine {
		r.index, m.rows = len(m.rows), append(m.rows, r)
	}
	if len(settings) == 0 {
		m.own = r
	}
	return r
}

// flipsOf flips each option that a row is the first to offer. What a flip reveals stays in its shard, so that no
// other has to configure it.
func (m *matrixRun) flipsOf(wave []*row) (next []*row) {
	for _, r := range wave {
		for _, flip := range r.flips {
			if m.choice.Skips(flip.Name) || r.settings.Sets(flip.Name) || r.from.offers(flip.Name) {
				continue
			}
			mine := r.index >= 0
			if r.from == nil {
				mine = m.deal()
			}
			if mine || m.outlines {
				next = append(next, m.add(append(slices.Clip(r.settings), flip), mine, r))
			}
		}
	}
	return next
}

func (r *row) offers(option string) bool {
	return r != nil && (r.flips.Sets(option) || r.from.offers(option))
}

// visitAll has more rows in hand than are replayed, so that CMake works ahead.
func (m *matrixRun) visitAll(ctx context.Context, wave []*row) error {
	wave = slices.DeleteFunc(slices.Clone(wave), func(r *row) bool { return r.index < 0 && !r.flipped })
	m.total += len(wave)
	if m.total > matrix.MostRows {
		return matrix.ErrTooMany
	}
	m.progress(nil, nil)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(cmp.Or(m.checker.options.Compile.Jobs, m.checker.compileSettings.Jobs, runtime.GOMAXPROCS(0)), mostConfigures) + 1)
	for _, r := range wave {
		group.Go(func() error {
			tree, err := m.visit(ctx, r)
			if err == nil {
				m.progress(r, tree)
			}
			return err
		})
	}
	return group.Wait()
}

func (m *matrixRun) progress(finished *row, tree *cmakeparse.Tree) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var step MatrixProgress
	if finished != nil {
		m.done++
	}
	if finished != nil && finished.index >= 0 {
		step.Configuration, step.Tree, step.Index = &finished.Configuration, tree, finished.index
	}
	step.Done, step.Total = m.done, m.total
	if m.options.Progress != nil {
		m.options.Progress(step)
	}
}

// visit does as little as is asked of a row.
func (m *matrixRun) visit(ctx context.Context, r *row) (*cmakeparse.Tree, error) {
	judged := r.index >= 0 && !m.listing || m.outlines
	if !judged && !r.flipped || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	tree, err := m.configure(ctx, r.settings)
	if err == nil && r.flipped {
		plan := tree.Plan()
		if len(r.settings) == 0 {
			plan.Options = slices.Concat(plan.Options, m.variants.Options())
		}
		r.flips = matrix.Flips(plan)
	}
	if err == nil && judged {
		err = m.judge(ctx, r, tree)
	}
	if err != nil && len(r.settings) == 0 && m.texts == nil {
		return nil, err // what check could not analyse
	}
	if err != nil {
		m.refuse(r, err)
	}
	return tree, ctx.Err()
}
