package rules

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/replay"
)

// Diagnosis is a finding with what a caller needs to mend it. The finding holds no mapped memory.
type Diagnosis struct {
	finding.Finding
	Failures []Failure
	// LooseEnd is set when nothing fails yet: a library only leaves symbols to whoever loads it.
	LooseEnd bool
}

// Diagnose returns one finding for each cause in the forecast, the worst first. Only the failures of
// the selected targets count; nil selects all.
func Diagnose(ctx context.Context, f *replay.Result, editor *patch.Editor, selected map[string]bool) ([]Diagnosis, error) {
	type claim struct {
		rule  *Rule
		cause *cause
		group group
	}
	type identity struct {
		rule     *Rule
		key      string
		phase    finding.Phase
		severity finding.Severity
	}
	q := newInquiry(ctx, f, editor)
	var claims []*claim
	byIdentity := map[identity]*claim{}
	for _, failed := range q.failures() {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if selected != nil && !selected[failed.link.Target.Name] {
			continue
		}
		rule, why := q.explain(failed)
		c := memo.Get(&byIdentity, identity{rule, why.key, failed.phase(), failed.severity()}, func() *claim {
			claims = append(claims, &claim{rule: rule, cause: why})
			return claims[len(claims)-1]
		})
		c.group = append(c.group, failed)
	}
	diagnoses := make([]Diagnosis, len(claims))
	for i, c := range claims {
		diagnoses[i] = q.write(c.rule, c.group, c.cause.describe(c.group))
	}
	slices.SortStableFunc(diagnoses, func(a, b Diagnosis) int { return compareFindings(&a.Finding, &b.Finding) })
	return diagnoses, ctx.Err()
}

func (q *inquiry) explain(f *failure) (*Rule, *cause) {
	var rule *Rule
	var why *cause
	for _, rule = range All {
		if why = rule.diagnose(q, f); why != nil {
			break
		}
	}
	// A loose end has the cause of any undefined symbol, but a rule of its own to set a level for.
	if f.stage == byLooseEnd {
		return underlinkedLibrary, &cause{key: keyOf(rule.Name, why.key), describe: why.describe}
	}
	return rule, why
}

func compareFindings(a, b *finding.Finding) int {
	order := []finding.Severity{finding.Error, finding.Warning, finding.Note}
	placeA, placeB := cmp.Or(a.Location, &finding.Location{}), cmp.Or(b.Location, &finding.Location{})
	return cmp.Or(
		slices.Index(order, a.Severity)-slices.Index(order, b.Severity), cmp.Compare(a.Phase, b.Phase),
		cmp.Compare(placeA.File, placeB.File), cmp.Compare(placeA.Line, placeB.Line),
	)
}

// Failure identifies one thing that fails, whatever its cause turns out to be.
type Failure struct {
	Phase        finding.Phase
	Target, What string
}

func (f *failure) identity() Failure {
	what := fmt.Sprintf("%d %s %s %s", f.Kind, f.Symbol, f.Name, filepath.Base(f.user.path))
	return Failure{Phase: f.phase(), Target: f.link.Target.Name, What: what}
}
