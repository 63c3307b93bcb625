package linkcheck

import (
	"context"
	"fmt"
	"slices"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/fspath"
)

// joinExternals adds to a report what ask says of each external project that bears on the targets.
func (c *Checker) joinExternals(ctx context.Context, report *Report, targets []string, ask question) error {
	if len(c.plan.Externals) == 0 {
		return nil
	}
	selected, err := selectTargets(c.tree, targets)
	matters := func(e build.External) bool { return feeds(e, c.plan, selected) }
	if err != nil || !slices.ContainsFunc(c.plan.Externals, matters) {
		return err
	}
	externals, err := c.loadExternals(ctx)
	if err != nil {
		return err
	}
	for _, e := range externals {
		if !matters(e.top().External) {
			continue
		}
		reason := e.reason
		if e.checker != nil {
			inner, err := ask(ctx, e.checker)
			if err == nil {
				e.join(report, inner)
				continue
			}
			reason = firstLine(err)
		}
		report.omit(OmittedTree, reason, []string{e.path}, []string{e.BuildDir})
	}
	slices.SortStableFunc(report.Findings, diag.Compare)
	return ctx.Err()
}

// question reports on the targets of a checker's own tree.
type question func(context.Context, *Checker) (*Report, error)

func (e *external) join(report, inner *Report) {
	for _, found := range inner.Findings {
		report.Findings = append(report.Findings, e.outerFinding(found))
	}
	for _, verdict := range inner.Targets {
		verdict.Name = e.outerName(verdict.Name)
		report.Targets = append(report.Targets, verdict)
	}
	for _, o := range inner.NotJudged {
		report.omit(o.Kind, o.Reason, mapped(o.Targets, e.outerName), o.Trees)
	}
}

func (e *external) outerName(target string) string { return e.path + "/" + target }

func (e *external) outerPath(path string) string {
	return e.top().owner.tree.Relative(fspath.Absolute(e.checker.tree.SourceDir, path))
}

func (e *external) outerLocation(at finding.Location) finding.Location {
	if at.File != "" {
		at.File = e.outerPath(at.File)
	}
	return at
}

// outerFinding names targets and files as the top tree would. It copies what it changes.
func (e *external) outerFinding(f finding.Finding) finding.Finding {
	f.Message = "in " + e.path + ", " + f.Message
	f.Targets, f.Files = mapped(f.Targets, e.outerName), mapped(f.Files, e.outerPath)
	f.Notes = append(slices.Clone(f.Notes), fmt.Sprintf("%s is an external project, built in %s. Paths in these notes start at %s.",
		e.path, e.outerPath(e.BuildDir), e.outerPath(".")))
	if f.Location != nil {
		f.Location = new(e.outerLocation(*f.Location))
	}
	f.Related = mapped(f.Related, func(related finding.Related) finding.Related {
		related.Location = e.outerLocation(related.Location)
		return related
	})
	f.Fixes = mapped(f.Fixes, func(fix finding.Fix) finding.Fix {
		fix.Edits = mapped(fix.Edits, func(edit finding.Edit) finding.Edit {
			edit.Location = e.outerLocation(edit.Location)
			return edit
		})
		fix.Lines = mapped(fix.Lines, func(line finding.PatchLine) finding.PatchLine {
			line.File = e.outerPath(line.File)
			return line
		})
		return fix
	})
	return f
}

// mapped never returns nil.
func mapped[T any](items []T, change func(T) T) []T {
	changed := make([]T, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}
