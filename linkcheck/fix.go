package linkcheck

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"linkgraph/cmakeparse"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/fspath"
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

// Patch is a verified change to a project's listfiles.
type Patch struct {
	Files []FileChange
	// Steps holds the title of each fix in it.
	Steps []string
	// Before and After are the findings without and with the patch. Lines in After are those of the
	// patched files.
	Before, After *Report
	// Rejected says why fixes that were tried are not in the patch.
	Rejected []Rejection
}

// FileChange is one file's whole text without and with a patch.
type FileChange struct {
	Path          string // absolute
	Name          string // relative to the source root
	Before, After string
}

// Rejection is a fix that failed its trial.
type Rejection struct {
	Title  string `json:"title"`
	Reason string `json:"reason"`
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

// diffName looks through symbolic links, which `git apply` refuses to do.
func diffName(tree *cmakeparse.Tree, path string) string {
	root, rootErr := filepath.EvalSymlinks(tree.SourceDir)
	file, fileErr := filepath.EvalSymlinks(path)
	if name, inside := fspath.Below(root, file); inside && rootErr == nil && fileErr == nil {
		return name
	}
	return tree.Relative(path)
}

// Verify is Check, but tries the fixes of each finding on its own. The first that passes moves to the
// front as Verified, with any further edits it needs; those that fail are dropped.
func Verify(ctx context.Context, tree *cmakeparse.Tree, options FixOptions) (*Report, error) {
	var report *Report
	err := withSearch(ctx, tree, options, func(s *search, start *trial) error {
		report = start.report
		editor := patch.NewEditor(tree, s.original)
		for i := range start.diagnoses {
			if !s.wants(&start.diagnoses[i]) {
				continue
			}
			s.rejected = nil
			mended, err := s.mend(start, &start.diagnoses[i])
			if err != nil {
				return err
			}
			fixes := slices.DeleteFunc(slices.Clone(report.Findings[i].Fixes), func(fix finding.Fix) bool {
				return slices.ContainsFunc(s.rejected, func(r Rejection) bool { return r.Title == fix.Title })
			})
			if report.Findings[i].Fixes = fixes; mended == nil {
				continue
			}
			at := slices.IndexFunc(fixes, func(fix finding.Fix) bool { return fix.Title == mended.steps[0] })
			verified := fixes[at]
			if len(mended.steps) > 1 {
				verified = editor.Rewrite(joinSteps(mended.steps), mended.texts)
			}
			verified.Verified = true
			report.Findings[i].Fixes = append([]finding.Fix{verified}, fixes[at+1:]...)
		}
		return nil
	})
	return report, err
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
