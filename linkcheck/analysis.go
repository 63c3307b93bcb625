package linkcheck

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/platform"
	"linkgraph/linkcheck/internal/replay"
	rules "linkgraph/linkcheck/internal/rules/link"
)

// analysis is a replay with the causes of its failures.
type analysis struct {
	*replay.Result
	// The diagnoses end with those of packaged, which is nil unless the package is judged.
	diagnosed
	packaged *judgedPackage
	// selected is nil when every target is.
	selected map[string]bool
}

// diagnosed holds the causes of a replay's failures, and what could not be judged for other platforms.
type diagnosed struct {
	diagnoses []rules.Diagnosis
	gaps      []platform.Gap
}

// withAnalysis is withReplay, with the diagnosis of the named targets and what they link.
func (c *Checker) withAnalysis(ctx context.Context, targets []string, use func(*analysis) error) error {
	selected, err := selectTargets(c.tree, targets)
	if err != nil {
		return err
	}
	return c.withReplay(ctx, func(result *replay.Result) error {
		key := strings.Join(targets, "\x00")
		found, known := c.diagnoses[key]
		if !known {
			if found, err = c.diagnose(ctx, result, c.listfiles.read, selected); err != nil {
				return err
			}
			if slices.ContainsFunc(found.diagnoses, func(d rules.Diagnosis) bool { return d.Severity == finding.Error }) && rewritten(c.store) {
				return objfile.ErrChanged
			}
			c.diagnoses[key] = found
		}
		if c.options.Package && c.packaged == nil {
			if c.packaged, err = c.judgePackage(ctx, result, c.listfiles.read, nil); err != nil {
				return err
			}
		}
		return use(newAnalysis(result, found, c.packaged, selected))
	})
}

func newAnalysis(result *replay.Result, found diagnosed, packaged *judgedPackage, selected map[string]bool) *analysis {
	if packaged != nil {
		found.diagnoses = slices.Concat(found.diagnoses, packaged.diagnoses)
	}
	return &analysis{Result: result, diagnosed: found, packaged: packaged, selected: selected}
}

func (c *Checker) diagnose(ctx context.Context, result *replay.Result, read func(listfile string) (string, error), selected map[string]bool) (diagnosed, error) {
	if err := cmp.Or(platform.Validate(c.options.Platforms), anyAnalysed(result)); err != nil {
		return diagnosed{}, err
	}
	editor := patch.NewEditor(result.Plan, read)
	editor.Condition = c.condition
	project := lookup.New(result)
	diagnoses, err := rules.Diagnose(ctx, project, editor, selected)
	if err != nil {
		return diagnosed{}, err
	}
	elsewhere, err := platform.Check(ctx, project, read, c.options.Platforms, selected)
	diagnoses = append(diagnoses, rules.OnPlatforms(project, editor, elsewhere.Problems)...)
	slices.SortStableFunc(diagnoses, func(a, b rules.Diagnosis) int { return diag.Compare(a.Finding, b.Finding) })
	return diagnosed{diagnoses, elsewhere.Gaps}, err
}

// anyAnalysed returns an error if the tree has links and none could be replayed.
func anyAnalysed(result *replay.Result) error {
	if len(result.Links) == 0 || slices.ContainsFunc(result.Links, func(link *replay.Link) bool { return link.Unanalysed == "" }) {
		return nil
	}
	return fmt.Errorf("cannot analyse %s: %s", result.Links[0].Target.Name, result.Links[0].Unanalysed)
}

func (a *analysis) report() *Report {
	report := newReport(nil)
	for i := range a.diagnoses {
		report.Findings = append(report.Findings, a.diagnoses[i].Finding)
	}
	for _, link := range a.Links {
		if a.selected == nil || a.selected[link.Target.Name] {
			report.addVerdict(verdictOf(link))
		}
	}
	for _, gap := range lists.Unique(a.gaps) {
		report.omit(OmittedPlatform, gap.Reason, []string{gap.Target}, nil)
	}
	if a.packaged != nil {
		a.packaged.addTo(report)
	}
	if a.Plan.Stale {
		report.omit(OmittedListfiles, "CMake has not run since they changed", nil, []string{a.Plan.BuildDir})
	}
	return report
}
