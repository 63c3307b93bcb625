package linkcheck

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"linkgraph/cmakeparse"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/contrast"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/matrix"
)

// matrixSearch fixes one cause at a time: in the first row that has it, and then in all the rows.
type matrixSearch struct {
	ctx      context.Context
	options  TrialOptions
	selected map[string]bool
	// best is the matrix with the fixes so far.
	best     *matrixRun
	steps    []string
	fixed    []*matrix.Cause
	rejected []Rejection
	// flip is nil if a row already sets BUILD_SHARED_LIBS, and flipped is its verdict on the fixes so far.
	flip    *flipCheck
	flipped flipVerdict
}

func (c *Checker) fixMatrix(ctx context.Context, options TrialOptions) (*Patch, error) {
	options.Matrix.Shard, options.Matrix.Shards = 0, 0
	start, err := newMatrixRun(ctx, c, options.Matrix)
	if err != nil {
		return nil, err
	}
	defer start.close()
	// A patch may break no target, selected or not, and the tree's own configuration least of all.
	start.targets = nil
	if len(start.named[0]) > 0 {
		err = start.visitAll(ctx, []*row{start.add(nil, true, nil)})
	}
	if err := cmp.Or(err, start.explore(ctx)); err != nil {
		return nil, err
	}
	s := &matrixSearch{ctx: ctx, options: options, best: start}
	if s.selected, err = start.selection(); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(start.rows, func(r *row) bool { return r.Settings[matrix.SharedLibs] != "" }) {
		s.flip = &flipCheck{checker: c}
		defer s.flip.close()
	}
	left, err := s.fixAll()
	if err != nil {
		return nil, err
	}
	patch := &Patch{Steps: s.steps, Rejected: s.rejected, Files: c.changes(s.best.texts), Before: start.report(), After: s.best.report()}
	if len(s.steps) > 0 {
		patch.VerifiedOn = lists.Distinct(s.best.rows, func(r *row) string { return flipVerdict{row: r}.name() })
		if s.flipped.row != nil {
			patch.VerifiedOn = lists.Unique(append(patch.VerifiedOn, s.flipped.name()))
		}
	}
	for _, cause := range left {
		patch.Left = append(patch.Left, s.best.finding(cause))
	}
	return patch, nil
}

// selection is selectTargets, but also takes a target that only another row has.
func (m *matrixRun) selection() (selected map[string]bool, err error) {
	for _, name := range m.checker.options.Targets {
		linked, err := selectTargets(m.checker.tree, []string{name})
		if err != nil && !slices.ContainsFunc(m.rows, func(r *row) bool { return r.links(name) }) {
			return nil, err
		}
		if selected == nil {
			selected = map[string]bool{}
		}
		maps.Copy(selected, linked)
		selected[name] = true
	}
	return selected, nil
}

// report has the verdicts of the tree's own configuration, and the findings of all.
func (m *matrixRun) report() *Report {
	report := m.result(m.group(m.rows)).Report
	report.Targets = m.own.Targets
	return &report
}

// fixAll returns the causes that it could not fix.
func (s *matrixSearch) fixAll() (left []*matrix.Cause, err error) {
	for _, cause := range s.best.group(s.best.rows) {
		if !s.wants(cause) {
			continue
		}
		// A fault that comes back was undone by a later fix, and the two would take turns for ever.
		if slices.ContainsFunc(s.fixed, func(old *matrix.Cause) bool { return old.Matches(&cause.Finding) && old.Breaks(cause.Rows[0]) }) {
			left = append(left, cause)
			continue
		}
		before := s.best
		if err := s.fix(cause); err != nil {
			return nil, err
		}
		if s.best != before {
			// Lines have moved, and what could not be fixed before may be now.
			s.rejected, s.fixed = nil, append(s.fixed, cause)
			return s.fixAll()
		}
		left = append(left, cause)
	}
	return left, nil
}

func (s *matrixSearch) wants(cause *matrix.Cause) bool {
	if s.selected != nil && !slices.ContainsFunc(cause.Targets, func(name string) bool { return s.selected[name] }) {
		return false
	}
	if s.options.Wanted != nil {
		return s.options.Wanted(&cause.Finding)
	}
	shown := newReport([]finding.Finding{cause.Finding})
	return s.best.checker.Blocks(shown) || shown.Fails(s.options.FailOn)
}

// fix prefers an edit that holds everywhere, unless it disturbs a row that does not need it, or the reference
// itself is conditional.
func (s *matrixSearch) fix(cause *matrix.Cause) error {
	m := s.best
	if !slices.ContainsFunc(cause.Fixes, func(fix finding.Fix) bool { return len(fix.Edits) > 0 }) {
		return nil
	}
	plain, err := s.try(cause, "")
	if err != nil {
		return err
	}
	condition, needed := matrix.Condition(m.triggers(cause), false), plain.run == nil || len(plain.disturbed) > 0
	if cause.IsOwn() {
		condition = matrix.Condition(matrix.Least(m.checker.plan, plain.disturbed, cause.Rows), true)
	} else if !needed {
		m.withContrast(s.ctx, cause, func(pair contrast.Pair) {
			needed = !slices.ContainsFunc(cause.OwnSymbols(), func(symbol string) bool { return !pair.AddsReference(symbol, cause.Targets) })
		})
	}
	chosen := plain
	if needed && condition != "" {
		guarded, err := s.try(cause, condition)
		if err != nil {
			return err
		}
		if guarded.run != nil {
			chosen = guarded
		}
	}
	if chosen.run != nil {
		s.best, s.steps = chosen.run, append(s.steps, chosen.steps...)
	}
	return nil
}

// attempt is the outcome of a search under one condition.
type attempt struct {
	// run is the matrix with the fix, or nil if none passed.
	run   *matrixRun
	steps []string
	// disturbed are the rows without the fault that the last fix broke or gave other link lines.
	disturbed []matrix.Row
}

func (s *matrixSearch) try(cause *matrix.Cause, condition string) (a attempt, err error) {
	m, settings := s.best, cause.Rows[0]
	tree, err := m.configure(s.ctx, settings)
	if err != nil {
		return a, err
	}
	c := m.open(settings, tree)
	defer c.Close()
	c.condition = condition
	rowSearch, start, err := newSearch(s.ctx, c, TrialOptions{Wanted: cause.Matches, Trying: s.options.Trying})
	if err != nil {
		return a, err
	}
	rowSearch.generate = func(ctx context.Context, texts map[string]string) (*cmakeparse.Tree, error) {
		return m.patched(texts).configure(ctx, settings)
	}
	rowSearch.veto = func(t *trial) (string, error) {
		run := m.patched(t.texts)
		if err := run.visitAll(s.ctx, run.rows); err != nil {
			return "", err
		}
		var harm string
		if harm, a.disturbed = compareRuns(m, run, cause); harm == "" && s.flip != nil {
			flipped, err := s.flip.judge(s.ctx, run.texts, nil)
			if harm, s.flipped = flipped.reason(), flipped; err != nil {
				return "", err
			}
		}
		if harm == "" {
			a.run, a.steps = run, t.steps
		}
		return harm, nil
	}
	if wanted := rowSearch.wanted(start, nil); len(wanted) > 0 {
		_, err = rowSearch.fix(start, wanted[0])
	}
	s.rejected = append(s.rejected, rowSearch.rejected...)
	return a, err
}

// patched returns the same rows, not yet judged, with more edits to the listfiles.
func (m *matrixRun) patched(texts map[string]string) *matrixRun {
	all := map[string]string{}
	maps.Copy(all, m.texts)
	maps.Copy(all, texts)
	run := &matrixRun{rowJudge: newRowJudge(m.checker, m.variants, all)}
	run.targets, run.compiler = m.targets, m.compiler
	for _, r := range m.rows {
		run.add(r.settings, true, nil)
	}
	return run
}

// compareRuns says what is wrong with a patch for a cause, or returns "".
func compareRuns(before, after *matrixRun, cause *matrix.Cause) (harm string, disturbed []matrix.Row) {
	for i, old := range before.rows {
		now, broken := after.rows[i], cause.Breaks(old.settings)
		if !old.hasVerdicts() {
			continue
		}
		wrong := worse(old, now, broken)
		if broken && slices.ContainsFunc(now.Findings, func(found finding.Finding) bool { return cause.Matches(&found) }) {
			wrong = "the fault remains"
		}
		if wrong != "" {
			harm = cmp.Or(harm, fmt.Sprintf("with %s, %s", old.Name, wrong))
		}
		if !broken && (wrong != "" || old.linkInputs != now.linkInputs) {
			disturbed = append(disturbed, old.settings)
		}
	}
	return harm, disturbed
}

// worse says how a row has suffered, or returns "". In one that was broken, a fix may uncover what that hid.
func worse(old, now *row, wasBroken bool) string {
	if !now.hasVerdicts() {
		return "it does not configure: " + now.Reason
	}
	for _, found := range now.Findings {
		known := slices.ContainsFunc(old.Findings, func(other finding.Finding) bool {
			return matrix.Alike(&other, &found) || wasBroken && slices.ContainsFunc(found.Targets, func(name string) bool { return !old.passes(name) })
		})
		if !known && (found.Severity == finding.Error || found.FromSources) {
			return found.Message
		}
	}
	for _, v := range old.Targets {
		if old.passes(v.Name) && !now.passes(v.Name) {
			return v.Name + " no longer passes"
		}
	}
	for _, c := range old.Consumers {
		if old.passes(c.Name) && !now.passes(c.Name) {
			return c.Name + " no longer passes"
		}
	}
	return ""
}

func (r *row) links(target string) bool {
	return slices.ContainsFunc(r.Targets, func(v Verdict) bool { return v.Name == target })
}

func (r *row) passes(target string) bool {
	return slices.ContainsFunc(r.Targets, func(v Verdict) bool {
		return v.Name == target && v.Link == Passes && (v.Load == Passes || v.Load == NotRelevant)
	}) || slices.ContainsFunc(r.Consumers, func(c Consumer) bool { return c.Name == target && c.Verdict == Passes })
}
