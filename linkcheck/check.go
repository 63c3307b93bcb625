package linkcheck

import (
	"context"

	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/patch"
	rules "linkgraph/linkcheck/internal/rules/link"
	"linkgraph/linkcheck/internal/tidy"
)

// Check reports what will fail. An error means that the tree could not be analysed.
func (c *Checker) Check(ctx context.Context) (*Report, error) {
	report, err := checkOwnTargets(ctx, c)
	if err != nil {
		return nil, err
	}
	return report, c.finish(ctx, report, c.options.Targets, checkOwnTargets, c.listfiles.read)
}

// finish is the last step of every report that leaves the Checker. The settings cover external projects too.
func (c *Checker) finish(ctx context.Context, report *Report, targets []string, ask question, read func(listfile string) (string, error)) error {
	err := c.joinExternals(ctx, report, targets, ask)
	c.project.applySettings(report, c.tree.SourceDir, read)
	return err
}

func checkOwnTargets(ctx context.Context, c *Checker) (*Report, error) {
	if c.options.Tidy {
		return c.checkAndTidy(ctx)
	}
	limits, err := c.options.Compile.limits(c.compileSettings)
	if err != nil {
		return nil, err
	}
	saved := newReportCache(c.plan, c.options, limits.Mode, c.created)
	keeps := c.base == nil && !c.options.Package && len(c.options.Platforms) == 0
	if report := saved.load(); report != nil && keeps {
		return report, nil
	}
	var report *Report
	err = c.withAnalysis(ctx, c.options.Targets, func(a *analysis) error {
		report = a.report()
		if keeps {
			saved.store(report, a.Result)
		}
		return nil
	})
	return report, err
}

func (c *Checker) checkAndTidy(ctx context.Context) (report *Report, err error) {
	err = c.withAnalysis(ctx, c.options.Targets, func(a *analysis) error {
		report = a.report()
		editor := patch.NewEditor(a.Plan, c.listfiles.read)
		tidied, err := tidy.Run(ctx, a.Result, editor, a.selected)
		report.Findings = append(append(report.Findings, rules.CopiedState(lookup.New(a.Result), editor, a.selected)...), tidied.Notes...)
		for _, left := range tidied.LeftOut {
			report.omit(OmittedTidy, left.Reason, []string{left.Target}, nil)
		}
		return err
	})
	return report, err
}
