package linkcheck

import (
	"context"
	"maps"
	"slices"

	"linkgraph/cmakeparse"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
)

// FixOptions say what to mend.
type FixOptions struct {
	Options
	// Wanted picks the findings to mend. If it is nil, they are the errors and the failures that
	// uncompiled sources foretell.
	Wanted func(*finding.Finding) bool
	// Trying is called before each trial run of CMake. It may be nil.
	Trying func(title string)
}

// Fix finds one patch that mends every finding it can. Each step is verified: CMake has generated
// link lines from the patched files, on which the failure is gone and nothing new fails. No file of
// the project or its build tree changes.
func Fix(ctx context.Context, tree *cmakeparse.Tree, options FixOptions) (*Patch, error) {
	var result *Patch
	err := withSearch(ctx, tree, options, func(s *search, start *trial) error {
		best, givenUp := start, map[string]bool{}
		for next := s.nextWanted(best, givenUp); next != nil; next = s.nextWanted(best, givenUp) {
			mended, err := s.mend(best, next)
			if err != nil {
				return err
			}
			if mended == nil {
				givenUp[signature(next)] = true
				continue
			}
			// What could not be mended before may be now, and a second run must find nothing left.
			best = mended
			clear(givenUp)
			s.rejected = nil
		}
		result = &Patch{Steps: best.steps, Before: start.report, After: best.report, Rejected: s.rejected}
		for _, path := range slices.Sorted(maps.Keys(best.texts)) {
			result.Files = append(result.Files, FileChange{Path: path, Name: diffName(tree, path), Before: s.originals[path], After: best.texts[path]})
		}
		return nil
	})
	return result, err
}

// Verify is Check, but tries the fixes of each finding on its own. The first that passes moves to the
// front as Verified, with any further edits it needs; those that fail are dropped.
func Verify(ctx context.Context, tree *cmakeparse.Tree, options FixOptions) (*Report, error) {
	var report *Report
	err := withSearch(ctx, tree, options, func(s *search, start *trial) error {
		report = start.report
		editor := patch.NewEditor(tree.Plan(), s.original)
		for i := range start.diagnoses {
			if !s.wants(&start.diagnoses[i]) {
				continue
			}
			s.rejected = nil
			mended, err := s.mend(start, &start.diagnoses[i])
			if err != nil {
				return err
			}
			report.Findings[i].Fixes = afterTrial(report.Findings[i].Fixes, s.rejected, mended, editor)
		}
		return nil
	})
	return report, err
}

// afterTrial drops the rejected fixes, and starts the list at the one that passed. mended is nil if none did.
func afterTrial(fixes []finding.Fix, rejected []Rejection, mended *trial, editor *patch.Editor) []finding.Fix {
	fixes = slices.DeleteFunc(slices.Clone(fixes), func(fix finding.Fix) bool {
		return slices.ContainsFunc(rejected, func(r Rejection) bool { return r.Title == fix.Title })
	})
	if mended == nil {
		return fixes
	}
	at := slices.IndexFunc(fixes, func(fix finding.Fix) bool { return fix.Title == mended.steps[0] })
	verified := fixes[at]
	if len(mended.steps) > 1 {
		verified = editor.Rewrite(joinSteps(mended.steps), mended.texts)
	}
	verified.Verified = true
	return append([]finding.Fix{verified}, fixes[at+1:]...)
}

func withSearch(ctx context.Context, tree *cmakeparse.Tree, options FixOptions, use func(*search, *trial) error) error {
	s := &search{ctx: ctx, tree: tree, options: options, store: &objfile.Store{}, originals: map[string]string{}}
	defer s.close()
	selected, err := selectTargets(tree, options.Targets)
	if err != nil {
		return err
	}
	s.selected = selected
	start, err := s.judge(tree, &trial{})
	if err != nil {
		return err
	}
	return use(s, start)
}
