package linkcheck

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/replay"
	rules "linkgraph/linkcheck/internal/rules/link"
)

// analysis is a replay with the causes of its failures.
type analysis struct {
	*replay.Result
	// diagnoses end with those of packaged, which is nil unless the package is judged.
	diagnoses []rules.Diagnosis
	packaged  *judgedPackage
	// selected is nil when every target is.
	selected map[string]bool
}

// withAnalysis is withReplay, with the diagnosis of the named targets and what they link.
func (c *Checker) withAnalysis(ctx context.Context, targets []string, use func(*analysis) error) error {
	selected, err := selectTargets(c.tree, targets)
	if err != nil {
		return err
	}
	return c.withReplay(ctx, func(result *replay.Result) error {
		key := strings.Join(targets, "\x00")
		diagnoses, known := c.diagnoses[key]
		if !known {
			if diagnoses, err = c.diagnose(ctx, result, c.listfiles.read, selected); err != nil {
				return err
			}
			if slices.ContainsFunc(diagnoses, func(d rules.Diagnosis) bool { return d.Severity == finding.Error }) && rewritten(c.store) {
				return objfile.ErrChanged
			}
			c.diagnoses[key] = diagnoses
		}
		if c.options.Package && c.packaged == nil {
			if c.packaged, err = c.judgePackage(ctx, result, c.listfiles.read, nil); err != nil {
				return err
			}
		}
		return use(newAnalysis(result, diagnoses, c.packaged, selected))
	})
}

func newAnalysis(result *replay.Result, diagnoses []rules.Diagnosis, packaged *judgedPackage, selected map[string]bool) *analysis {
	if packaged != nil {
		diagnoses = slices.Concat(diagnoses, packaged.diagnoses)
	}
	return &analysis{Result: result, diagnoses: diagnoses, packaged: packaged, selected: selected}
}

func (c *Checker) diagnose(ctx context.Context, result *replay.Result, read func(listfile string) (string, error), selected map[string]bool) ([]rules.Diagnosis, error) {
	if err := anyAnalysed(result); err != nil {
		return nil, err
	}
	editor := patch.NewEditor(result.Plan, read)
	editor.Condition = c.condition
	return rules.Diagnose(ctx, lookup.New(result), editor, selected)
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
	if a.packaged != nil {
		a.packaged.addTo(report)
	}
	if a.Plan.Stale {
		report.omit(OmittedListfiles, "CMake has not run since they changed", nil, []string{a.Plan.BuildDir})
	}
	return report
}
