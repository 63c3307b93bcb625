package linkcheck

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/rules"
)

// A fix can uncover a failure that the first one hid, such as a start failure behind a link failure.
// The search then mends that too, or takes the fix back. These bound the CMake runs for one finding.
const (
	maxSteps  = 6
	maxTrials = 40
)

// search tries fixes on a copy of the project.
type search struct {
	ctx      context.Context
	tree     *cmakeparse.Tree
	options  FixOptions
	selected map[string]bool
	store    *objfile.Store
	preview  *cmakeparse.Preview // made on first use
	// originals holds each listfile as first read, so that a later change to it is noticed.
	originals map[string]string
	rejected  []Rejection
	trials    int
}

// trial is the project with some fixes applied.
type trial struct {
	texts     map[string]string // of the edited files
	steps     []string
	diagnoses []rules.Diagnosis
	report    *Report
	failures  map[rules.Failure]bool
}

func (s *search) close() {
	s.store.Close()
	if s.preview != nil {
		_ = s.preview.Close()
	}
}

func (s *search) original(path string) (string, error) {
	if text, ok := s.originals[path]; ok {
		return text, nil
	}
	text, err := readText(path)
	if err == nil {
		s.originals[path] = text
	}
	return text, err
}

func (s *search) text(t *trial, path string) (string, error) {
	if text, ok := t.texts[path]; ok {
		return text, nil
	}
	return s.original(path)
}

// judge checks every target, selected or not: a patch may break none of them.
func (s *search) judge(tree *cmakeparse.Tree, t *trial) (*trial, error) {
	request := request{tree: tree, options: s.options.Options, store: s.store, read: func(path string) (string, error) { return s.text(t, path) }}
	request.options.Targets = nil
	if tree != s.tree {
		request.unpatched, request.options.Progress = s.tree, nil
	}
	return t, request.run(s.ctx, func(a *analysis) error {
		t.diagnoses, t.report, t.failures = a.diagnoses, a.report(), map[rules.Failure]bool{}
		for i := range t.diagnoses {
			// A new loose end breaks nothing, unless it is what was to be mended.
			if d := &t.diagnoses[i]; d.Severity != finding.Note && (!d.LooseEnd || s.wants(d)) {
				for _, failure := range d.Failures {
					t.failures[failure] = true
				}
			}
		}
		return nil
	})
}

func (s *search) wants(d *rules.Diagnosis) bool {
	if s.selected != nil && !slices.ContainsFunc(d.Targets, func(name string) bool { return s.selected[name] }) {
		return false
	}
	if s.options.Wanted != nil {
		return s.options.Wanted(&d.Finding)
	}
	return d.Severity == finding.Error || d.FromSources
}

func signature(d *rules.Diagnosis) string { return fmt.Sprint(d.Rule, d.Failures) }

func (s *search) nextWanted(t *trial, givenUp map[string]bool) *rules.Diagnosis {
	for i := range t.diagnoses {
		if d := &t.diagnoses[i]; s.wants(d) && !givenUp[signature(d)] {
			return d
		}
	}
	return nil
}

// mend returns a trial in which the finding is gone and nothing else has got worse, or nil.
func (s *search) mend(from *trial, d *rules.Diagnosis) (*trial, error) {
	tolerated := maps.Clone(from.failures)
	for _, failure := range d.Failures {
		delete(tolerated, failure)
	}
	s.trials = 0
	return s.try(from, d, tolerated, 1)
}

func (s *search) try(from *trial, d *rules.Diagnosis, tolerated map[rules.Failure]bool, step int) (*trial, error) {
	for _, fix := range d.Fixes {
		if len(fix.Edits) == 0 || s.trials == maxTrials {
			continue
		}
		s.trials++
		next, reason, err := s.apply(from, fix)
		if err != nil {
			return nil, err
		}
		if next != nil {
			left := next.firstBeyond(tolerated)
			if left == nil {
				return next, nil
			}
			reason = "then " + left.Message
			helped := slices.ContainsFunc(d.Failures, func(failure rules.Failure) bool { return !next.failures[failure] })
			if helped && step < maxSteps {
				if done, err := s.try(next, left, tolerated, step+1); done != nil || err != nil {
					return done, err
				}
			}
		}
		if step == 1 {
			s.rejected = append(s.rejected, Rejection{Title: fix.Title, Reason: reason})
		}
	}
	return nil, nil
}

// firstBeyond returns the first finding with a failure that is not tolerated, or nil.
func (t *trial) firstBeyond(tolerated map[rules.Failure]bool) *rules.Diagnosis {
	for i := range t.diagnoses {
		d := &t.diagnoses[i]
		if slices.ContainsFunc(d.Failures, func(failure rules.Failure) bool { return t.failures[failure] && !tolerated[failure] }) {
			return d
		}
	}
	return nil
}

// apply returns nil and a reason if the patched project cannot be judged.
func (s *search) apply(from *trial, fix finding.Fix) (next *trial, reason string, err error) {
	if next, err = s.edit(from, fix); err != nil {
		return nil, "", err
	}
	if s.options.Trying != nil {
		s.options.Trying(fix.Title)
	}
	if s.preview == nil {
		if s.preview, err = cmakeparse.NewPreview(s.ctx, s.tree); err != nil {
			return nil, "", err
		}
	}
	tree, err := s.preview.Generate(s.ctx, next.texts)
	if failure, ok := errors.AsType[*cmakeparse.ConfigureError](err); ok {
		first, _, _ := strings.Cut(failure.Output, "\n\n")
		return nil, "CMake rejects it: " + strings.Join(strings.Fields(first), " "), nil
	} else if err != nil {
		return nil, "", err
	}
	if _, err := s.judge(tree, next); err != nil {
		return nil, "", err
	}
	if name := lostVerdict(from.report, next.report); name != "" {
		return nil, "then " + name + " cannot be judged until more is compiled", nil
	}
	return next, "", nil
}

// edit returns a trial with one more fix, not yet judged.
func (s *search) edit(from *trial, fix finding.Fix) (*trial, error) {
	next := &trial{texts: map[string]string{}, steps: append(slices.Clone(from.steps), fix.Title)}
	maps.Copy(next.texts, from.texts)
	byFile := map[string][]finding.Edit{}
	for _, edit := range fix.Edits {
		path := filepath.Join(s.tree.SourceDir, edit.File)
		byFile[path] = append(byFile[path], edit)
	}
	for path, edits := range byFile {
		text, err := s.text(from, path)
		if err != nil {
			return nil, err
		}
		next.texts[path] = patch.Apply(text, edits)
	}
	return next, nil
}

// lostVerdict names a target that was judged from its objects and no longer is. Its failures would
// seem to be gone.
func lostVerdict(before, after *Report) string {
	judged := map[string]bool{}
	for _, verdict := range after.Targets {
		judged[verdict.Name] = verdict.Link != Unknown
	}
	for _, verdict := range before.Targets {
		if verdict.Stage != Configured && verdict.Link != Unknown && !judged[verdict.Name] {
			return verdict.Name
		}
	}
	return ""
}

func joinSteps(steps []string) string { return strings.Join(steps, ", and ") }
