package linkcheck

import (
	"context"
	"maps"
	"slices"
	"strings"

	"linkgraph/cmakeparse"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/patch"
)

// TrialOptions say which findings to try fixes for.
type TrialOptions struct {
	// Wanted picks among those that are not ignored, and sees the levels that the rules gave. If it is
	// nil, they are those that would block a commit, or that reach FailOn.
	Wanted func(*finding.Finding) bool
	FailOn finding.Severity
	// Trying is called before each trial run of CMake. It may be nil.
	Trying func(title string)
	// Matrix gives Fix more configurations to mend and not to break. If it names none, those of the settings do, if any.
	Matrix MatrixOptions
}

// Fix finds one patch that fixes every finding it can. Each step is verified: CMake has generated
// link lines from the patched files, on which the failure is gone and nothing new fails. No file of
// the project or its build tree changes.
func (c *Checker) Fix(ctx context.Context, options TrialOptions) (*Patch, error) {
	if c.base == nil && options.Matrix.over(c.project.settings).IsSet() {
		return c.fixMatrix(ctx, options)
	}
	s, start, err := newSearch(ctx, c, options)
	if err != nil {
		return nil, err
	}
	defer s.close()
	flip := &flipCheck{checker: c}
	defer flip.close()
	best, verifiedOn, err := s.fixBothWays(start, flip)
	if err != nil {
		return nil, err
	}
	result := &Patch{Steps: best.steps, VerifiedOn: verifiedOn, Before: start.report, After: best.report, Rejected: s.rejected, Files: c.changes(best.texts)}
	for _, t := range slices.Compact([]*trial{start, best}) {
		if err := c.finish(ctx, t.report, c.options.Targets, checkOwnTargets, t.read); err != nil {
			return nil, err
		}
	}
	for _, found := range best.report.Findings {
		if s.wants(best, &found) {
			result.Left = append(result.Left, found)
			result.Rejected = append(result.Rejected, notTried(c.tree, found)...)
		} else if len(found.Fixes) > 0 && len(found.Fixes[0].Edits) > 0 && s.selects(&found) {
			result.Skipped = append(result.Skipped, skipped(found))
		}
	}
	return result, nil
}

// skipped takes a finding that check shows with a patch, and that was not to be fixed.
func skipped(found finding.Finding) Rejection {
	if found.Severity == finding.Warning {
		return Rejection{Title: found.Fixes[0].Title, Reason: "it mends a warning; pass --fail-on warning"}
	}
	return Rejection{Title: found.Fixes[0].Title, Reason: "the settings make its finding a " + string(found.Severity)}
}

func (c *Checker) changes(texts map[string]string) (files []FileChange) {
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		before, _ := c.listfiles.read(path) // it was read to be edited
		files = append(files, FileChange{Path: path, Name: diffName(c.tree, path), Before: before, After: texts[path]})
	}
	return files
}

// Verify is Check, but tries the fixes of each finding on its own. The first that passes moves to the
// front as Verified, with any further edits it needs; those that fail are dropped.
func (c *Checker) Verify(ctx context.Context, options TrialOptions) (*Report, error) {
	verify := func(ctx context.Context, c *Checker) (*Report, error) { return verifyOwnTargets(ctx, c, options) }
	report, err := verify(ctx, c)
	if err != nil {
		return nil, err
	}
	return report, c.finish(ctx, report, nil, verify, c.listfiles.read)
}

func verifyOwnTargets(ctx context.Context, c *Checker, options TrialOptions) (*Report, error) {
	s, start, err := newSearch(ctx, c, options)
	if err != nil {
		return nil, err
	}
	defer s.close()
	report, editor := start.report, patch.NewEditor(c.plan, c.listfiles.read)
	for i := range start.diagnoses {
		if !s.wants(start, &start.diagnoses[i].Finding) {
			continue
		}
		s.rejected = nil
		fixed, err := s.fix(start, &start.diagnoses[i])
		if err != nil {
			return nil, err
		}
		report.Findings[i].Fixes = afterTrial(report.Findings[i].Fixes, s.rejected, fixed, editor)
	}
	return report, nil
}

// afterTrial drops the rejected fixes, and starts the list at the one that passed. fixed is nil if none did.
func afterTrial(fixes []finding.Fix, rejected []Rejection, fixed *trial, editor *patch.Editor) []finding.Fix {
	fixes = slices.DeleteFunc(slices.Clone(fixes), func(fix finding.Fix) bool {
		return slices.ContainsFunc(rejected, func(r Rejection) bool { return r.Title == fix.Title })
	})
	if fixed == nil {
		return fixes
	}
	at := slices.IndexFunc(fixes, func(fix finding.Fix) bool { return fix.Title == fixed.steps[0] })
	verified := fixes[at]
	if len(fixed.steps) > 1 {
		verified = editor.Rewrite(strings.Join(fixed.steps, ", and "), fixed.texts)
	}
	verified.Verified = true
	return append([]finding.Fix{verified}, fixes[at+1:]...)
}

// notTried rejects the first fix of a finding in an external project: a patch is verified in one tree.
func notTried(tree *cmakeparse.Tree, found finding.Finding) []Rejection {
	if len(found.Targets) == 0 || len(found.Fixes) == 0 || len(found.Fixes[0].Edits) == 0 {
		return nil
	}
	if err := inExternal(tree, found.Targets[0]); err != nil {
		return []Rejection{{Title: found.Fixes[0].Title, Reason: err.Error()}}
	}
	return nil
}
