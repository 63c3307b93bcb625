package linkcheck

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/matrix"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/prose"
)

// causes groups the rows' findings. It judges the tree's own configuration if it has to, so that no fault of that
// is blamed on a setting.
func (m *matrixRun) causes(ctx context.Context) ([]*matrix.Cause, error) {
	rows := slices.Clone(m.rows)
	if slices.ContainsFunc(rows, func(r *row) bool { return r.hasVerdicts() && len(r.Findings) > 0 }) && !slices.Contains(rows, m.own) {
		rows = append(rows, m.add(nil, false, nil))
		if err := m.judge(ctx, m.own, m.checker.tree); err != nil {
			m.refuse(m.own, err)
		}
	}
	return m.group(rows), ctx.Err()
}

func (m *matrixRun) group(rows []*row) []*matrix.Cause {
	var causes matrix.Causes
	for _, r := range slices.SortedStableFunc(slices.Values(rows), func(a, b *row) int { return m.departures(a.settings) - m.departures(b.settings) }) {
		for _, found := range r.Findings {
			causes.Add(r.settings, found)
		}
	}
	return slices.DeleteFunc(causes.List, func(cause *matrix.Cause) bool { return len(m.brokenBy(cause)) == 0 })
}

// departures ranks a row by how far it is from the tree's own, which comes before all.
func (m *matrixRun) departures(settings matrix.Row) int {
	count := min(len(settings), 1)
	for _, setting := range settings {
		if !setting.HoldsIn(m.checker.plan) {
			count++
		}
	}
	return count
}

func (r *row) hasVerdicts() bool { return r.Status == Judged || r.Status == DoesNotCompile }

func (m *matrixRun) brokenBy(cause *matrix.Cause) []*row {
	names := map[string]bool{}
	for _, settings := range cause.Rows {
		names[settings.String()] = true
	}
	return slices.DeleteFunc(slices.Clone(m.rows), func(r *row) bool { return !names[r.Name] })
}

// spared returns the rows that were judged and lack a fault.
func (m *matrixRun) spared(cause *matrix.Cause) (spared []*row) {
	for _, r := range slices.Concat([]*row{m.own}, m.rows) {
		if r != nil && r.hasVerdicts() && !cause.Breaks(r.settings) {
			spared = append(spared, r)
		}
	}
	return spared
}

// triggers returns the least settings that give a fault. There are none for a fault of the tree's own.
func (m *matrixRun) triggers(cause *matrix.Cause) []matrix.Row {
	if cause.IsOwn() {
		return nil
	}
	var sound []matrix.Row
	for _, r := range m.spared(cause) {
		sound = append(sound, r.settings)
	}
	return matrix.Least(m.checker.plan, cause.Rows, sound)
}

func (m *matrixRun) result(causes []*matrix.Cause) *Matrix {
	result := &Matrix{Report: *newReport(nil), Configurations: []*Configuration{}, Pruned: m.pruned}
	for _, r := range m.rows {
		result.Configurations = append(result.Configurations, &r.Configuration)
		result.Ignored += r.Ignored
		if r.Status == NotJudged {
			result.omitIn(r, Omission{Kind: OmittedConfiguration, Reason: r.Reason})
		}
		for _, omission := range r.Report.NotJudged {
			result.omitIn(r, omission)
		}
	}
	for _, cause := range causes {
		result.Findings = append(result.Findings, m.finding(cause))
	}
	slices.SortStableFunc(result.Findings, diag.Compare)
	return result
}

func (m *Matrix) omitIn(r *row, o Omission) {
	m.omit(o.Kind, o.Reason, o.Targets, o.Trees)
	entry := &m.NotJudged[slices.IndexFunc(m.NotJudged, func(other Omission) bool { return other.Kind == o.Kind && other.Reason == o.Reason })]
	entry.Targets, entry.Trees = lists.Sorted(entry.Targets), lists.Sorted(entry.Trees)
	entry.Configurations = append(entry.Configurations, r.Name)
}

func (m *matrixRun) finding(cause *matrix.Cause) finding.Finding {
	const mostNamed = 4
	found := cause.Finding
	found.Configurations = lists.Distinct(m.brokenBy(cause), func(r *row) string { return r.Name })
	share := fmt.Sprintf("%d of %s", len(found.Configurations), prose.Count(len(m.rows), "configuration"))
	if cause.IsOwn() {
		found.Notes = append(slices.Clip(found.Notes), "It shows in this tree as it is configured ("+share+").")
		return found
	}
	found.Triggers = lists.Distinct(m.triggers(cause), matrix.Row.String)
	named := found.Triggers
	if len(named) > mostNamed {
		named = append(slices.Clone(named[:mostNamed]), fmt.Sprintf("%d more", len(named)-mostNamed))
	}
	found.Notes = append(slices.Clip(found.Notes), "It takes "+strings.Join(named, ", or ")+" ("+share+").", "To reproduce: "+m.command(cause.Rows[0]))
	return found
}

var needsNoQuotes = memo.Regexp(`^[\w@%+=:,./-]+$`)

// command spells for any shell how to configure a row, in a folder beside the user's.
func (m *matrixRun) command(settings matrix.Row) string {
	words := slices.Concat([]string{"cmake"}, m.variants.Command(settings.Variant()), []string{"-B", m.checker.tree.BuildDir + "-matrix"})
	for i, word := range words {
		if !needsNoQuotes().MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
