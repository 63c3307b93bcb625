package link

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/replay"
)

// pass is one run of the rules over a replay. It is not for concurrent use.
type pass struct {
	lookup.Project
	ctx    context.Context
	editor *patch.Editor

	misses   map[[2]string][]nearMiss
	pulls    map[[3]string]bool
	unlisted []string
}

// Diagnosis is a finding with what a caller needs to fix it. The finding holds no mapped memory.
type Diagnosis struct {
	finding.Finding
	Failures []Failure
	// Underlinked is set when nothing fails yet: a library only leaves symbols to whoever loads it.
	Underlinked bool
}

// Diagnose returns one finding for each cause in the replay, the worst first. Only the failures of
// the selected targets count; nil selects all.
func Diagnose(ctx context.Context, project lookup.Project, editor *patch.Editor, selected map[string]bool) ([]Diagnosis, error) {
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
	p := &pass{Project: project, ctx: ctx, editor: editor}
	var claims []*claim
	byIdentity := map[identity]*claim{}
	for _, failed := range p.Failures {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if selected != nil && !selected[failed.Link.Target.Name] {
			continue
		}
		rule, why := p.explain(failed)
		c := memo.Get(&byIdentity, identity{rule, why.key, failed.Phase(), failed.Severity()}, func() *claim {
			claims = append(claims, &claim{rule: rule, cause: why})
			return claims[len(claims)-1]
		})
		c.group = append(c.group, failed)
	}
	diagnoses := make([]Diagnosis, len(claims))
	for i, c := range claims {
		diagnoses[i] = p.write(c.rule, c.group, c.cause.describe(c.group))
	}
	slices.SortStableFunc(diagnoses, func(a, b Diagnosis) int { return compareFindings(&a.Finding, &b.Finding) })
	return diagnoses, cmp.Or(ctx.Err(), p.Err())
}

func (p *pass) explain(f *failure) (*Rule, *cause) {
	var rule *Rule
	var why *cause
	for _, rule = range All {
		if why = rule.diagnose(p, f); why != nil {
			break
		}
	}
	// An underlinked symbol has the cause of any undefined symbol, but a rule of its own to set a level for.
	if f.How == replay.Underlinked {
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

func identify(f *failure) Failure {
	what := fmt.Sprintf("%d %s %s %s", f.Kind, f.Symbol, f.Name, filepath.Base(f.User.Path))
	return Failure{Phase: f.Phase(), Target: f.Link.Target.Name, What: what}
}
