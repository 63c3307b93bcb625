package linkcheck

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	rules "linkgraph/linkcheck/internal/rules/link"
)

// A trial costs as much as a check of the whole project, so the first fixes of many findings are tried at once.

// fixAll returns the project with every fix that passes.
func (s *search) fixAll(best *trial) (*trial, error) {
	// What could not be fixed before may be now, and a second run must find nothing left.
	for before := (*trial)(nil); before != best; {
		before, s.rejected = best, nil
		givenUp, most := map[string]bool{}, math.MaxInt32
		for wanted := s.wanted(best, givenUp); len(wanted) > 0; wanted = s.wanted(best, givenUp) {
			batch := compatible(wanted, most)
			fixed, err := s.fixTogether(best, batch)
			switch {
			case err != nil:
				return nil, err
			case fixed != nil:
				best, most = fixed, max(most, 2*len(batch))
			case len(batch) > 1:
				most = len(batch) / 2
			default:
				givenUp[signature(batch[0])] = true
			}
		}
	}
	return best, nil
}

// compatible picks findings whose first patches change different lines, or only add words to the same.
func compatible(wanted []*rules.Diagnosis, most int) (batch []*rules.Diagnosis) {
	type line struct {
		file   string
		number int
	}
	// shared is set for a line that has only had words added, which are in added.
	shared, added := map[line]bool{}, map[string]bool{}
	addsWord := func(edit finding.Edit) bool { return edit.Length == 0 && !strings.ContainsAny(edit.Text, "()") }
	for _, d := range wanted {
		edits := firstPatch(d).Edits
		if len(batch) == most || slices.ContainsFunc(edits, func(edit finding.Edit) bool {
			open, touched := shared[line{edit.File, edit.Line}]
			return touched && (!open || !addsWord(edit) || added[fmt.Sprint(edit)])
		}) {
			continue
		}
		batch = append(batch, d)
		for _, edit := range edits {
			shared[line{edit.File, edit.Line}], added[fmt.Sprint(edit)] = addsWord(edit), true
		}
	}
	return batch
}

// fixTogether is fix for several findings. It tries only the first patch of each, and returns nil unless all pass.
func (s *search) fixTogether(from *trial, batch []*rules.Diagnosis) (*trial, error) {
	if len(batch) == 1 {
		return s.fix(from, batch[0])
	}
	all, steps, tolerated := finding.Fix{Title: fmt.Sprint(len(batch), " patches at once")}, slices.Clone(from.steps), maps.Clone(from.failures)
	for _, d := range batch {
		all.Edits, steps = append(all.Edits, firstPatch(d).Edits...), append(steps, firstPatch(d).Title)
		for _, failure := range d.Failures {
			delete(tolerated, failure)
		}
	}
	next, _, err := s.apply(from, all)
	if err != nil || next == nil || next.firstBeyond(tolerated) != nil {
		return nil, err
	}
	if next.steps = steps; s.veto != nil {
		if reason, err := s.veto(next); reason != "" || err != nil {
			return nil, err
		}
	}
	return next, nil
}
