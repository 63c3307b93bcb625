package linkcheck

import (
	"context"
	"hash/crc32"
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/contrast"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/matrix"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/replay"
)

// combinations returns the rows that join flips of one base which can interact. They are dealt to shards by name
// and before pruning, so that shards need not agree on what is pruned.
func (m *matrixRun) combinations(base *row, visited []*row) (wave []*row, err error) {
	var settings []matrix.Row
	var flips []contrast.Flip
	for _, r := range visited {
		if r != base && r.base() == base {
			variables := lists.Distinct(r.settings.Without(base.settings), func(s matrix.Setting) string { return s.Name })
			settings = append(settings, r.settings)
			flips = append(flips, contrast.Flip{Variables: variables, Outline: r.outline, Refused: r.Status == DoesNotConfigure})
		}
	}
	effects := contrast.Effects(base.outline, flips, m.listfiles(), []string{m.checker.tree.SourceDir, m.checker.tree.BuildDir})
	known := map[[2]int]bool{}
	interact := func(a, b int) bool {
		return memo.Get(&known, [2]int{a, b}, func() bool { return effects[a].Interacts(effects[b]) })
	}
	err = matrix.Combine(settings, m.choice.Flips(), interact, func(joined matrix.Row, connected bool) {
		switch {
		case !m.isMine(int(crc32.ChecksumIEEE([]byte(joined.String())) >> 1)):
		case !connected:
			m.pruned++
		case len(wave) <= matrix.MostRows:
			wave = append(wave, m.add(joined, true, nil))
		}
	})
	return wave, err
}

func (r *row) base() *row {
	if r.from == nil {
		return r
	}
	return r.from.base()
}

// withContrast replays the first row that has a fault again, beside the nearest that is spared. Keeping every
// replay would take too much memory. It does nothing if there is no such pair.
func (m *matrixRun) withContrast(ctx context.Context, cause *matrix.Cause, use func(contrast.Pair)) {
	spared, broken := m.spared(cause), cause.Rows[0]
	// A row that lacks the targets shows nothing about them.
	spared = slices.DeleteFunc(spared, func(r *row) bool { return r != m.own && !slices.ContainsFunc(cause.Targets, r.links) })
	if len(spared) == 0 || len(cause.OwnSymbols()) == 0 || cause.FromSources {
		return
	}
	distance := func(r *row) int { return len(r.settings.Without(broken)) + len(broken.Without(r.settings)) }
	sound := slices.MinFunc(spared, func(a, b *row) int { return distance(a) - distance(b) })
	m.withReplayOf(ctx, broken, func(brokenResult *replay.Result) {
		m.withReplayOf(ctx, sound.settings, func(soundResult *replay.Result) {
			use(contrast.Pair{Broken: brokenResult, Sound: soundResult, Listfiles: m.listfiles()})
		})
	})
}

// withReplayOf passes over an error, since the row has its verdict and only a note is lost.
func (j *rowJudge) withReplayOf(ctx context.Context, settings matrix.Row, use func(*replay.Result)) {
	tree, err := j.configure(ctx, settings)
	if err != nil {
		return
	}
	c := j.open(settings, tree)
	defer c.Close()
	_ = c.withReplay(ctx, func(result *replay.Result) error {
		use(result)
		return nil
	})
}

// locateConditions adds to a finding the #if and if() lines behind it.
func (m *matrixRun) locateConditions(ctx context.Context, cause *matrix.Cause) {
	const mostSymbols = 5
	m.withContrast(ctx, cause, func(pair contrast.Pair) {
		var notes []finding.Related
		for _, symbol := range cause.OwnSymbols()[:min(len(cause.OwnSymbols()), mostSymbols)] {
			for _, note := range pair.Conditions(symbol, cause.Targets) {
				if !slices.ContainsFunc(notes, func(other finding.Related) bool { return other.Location == note.Location }) {
					notes = append(notes, note)
				}
			}
		}
		cause.Related = append(slices.Clip(cause.Related), notes...)
	})
}
