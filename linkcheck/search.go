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
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/replay"
	rules "linkgraph/linkcheck/internal/rules/link"
)

// A fix can uncover a failure that the first one hid, such as a start failure behind a link failure.
// The search then fixes that too, or takes the fix back. These bound the CMake runs for one finding.
const (
	maxSteps  = 6
	maxTrials = 40
)

// search tries fixes on a copy of the project.
type search struct {
	ctx      context.Context
	checker  *Checker
	options  TrialOptions
	selected map[string]bool
	preview  *cmakeparse.Preview // made on first use
	// generate configures the project with other text for some files.
	generate func(ctx context.Context, texts map[string]string) (*cmakeparse.Tree, error)
	// veto gives a reason to reject a trial that passed, or "". It may be nil.
	veto     func(*trial) (string, error)
	rejected []Rejection
	trials   int
}

// trial is the project with some fixes applied.
type trial struct {
	listfiles *listfiles
	texts     map[string]string // of the edited files
	steps     []string
	diagnoses []rules.Diagnosis
	report    *Report
	failures  map[rules.Failure]bool
	// replayed holds the targets whose link had all its objects, or fails whatever the rest hold.
	replayed map[string]bool
	// cutShort is a source that there was no time to compile.
	cutShort string
}

// newSearch also returns the project as it is. Every target is judged, selected or not: a patch may
// break none of them.
func newSearch(ctx context.Context, c *Checker, options TrialOptions) (*search, *trial, error) {
	selected, err := selectTargets(c.tree, c.options.Targets)
	if err != nil {
		return nil, nil, err
	}
	s, start := &search{ctx: ctx, checker: c, options: options, selected: selected}, &trial{listfiles: &c.listfiles}
	s.generate = s.generatePreview
	return s, start, c.withAnalysis(ctx, nil, func(a *analysis) error {
		s.record(start, a)
		return nil
	})
}

func (s *search) generatePreview(ctx context.Context, texts map[string]string) (tree *cmakeparse.Tree, err error) {
	if s.checker.base != nil {
		return nil, errors.New("fixes for another configuration are verified by Fix, with TrialOptions.Matrix")
	}
	if s.preview == nil {
		if s.preview, err = cmakeparse.NewPreview(ctx, s.checker.tree); err != nil {
			return nil, err
		}
	}
	return s.preview.Generate(ctx, texts)
}

func (s *search) close() {
	if s.preview != nil {
		_ = s.preview.Close()
	}
}

func (t *trial) read(path string) (string, error) {
	if text, ok := t.texts[path]; ok {
		return text, nil
	}
	return t.listfiles.read(path)
}

// judge replays a patched tree, on the files that the checker has open.
func (s *search) judge(patched *cmakeparse.Tree, t *trial) error {
	return s.checker.withStore(s.ctx, func() error {
		result, err := s.checker.replay(s.ctx, patched.Plan())
		if err != nil {
			return err
		}
		diagnoses, err := s.checker.diagnose(s.ctx, result, t.read, nil)
		var packaged *judgedPackage
		if err == nil && s.checker.options.Package {
			packaged, err = s.checker.judgePackage(s.ctx, result, t.read, t.texts)
		}
		if err == nil {
			s.record(t, newAnalysis(result, diagnoses, packaged, nil))
		}
		return err
	})
}

func (s *search) record(t *trial, a *analysis) {
	t.diagnoses, t.report, t.failures = a.diagnoses, a.report(), map[rules.Failure]bool{}
	t.replayed, t.cutShort = map[string]bool{}, a.Objects.CutShort()
	for _, link := range a.Links {
		t.replayed[link.Target.Name] = !link.Module.Partial || link.Verdict.Link != replay.Unknown
	}
	for i := range t.diagnoses {
		// A newly underlinked library, or a warning about another platform, breaks nothing, unless it is what was to be fixed.
		if d := &t.diagnoses[i]; d.Severity != finding.Note && (!d.Underlinked && !d.Elsewhere || s.wants(t, &d.Finding)) {
			for _, failure := range d.Failures {
				t.failures[failure] = true
			}
		}
	}
}

func (s *search) selects(found *finding.Finding) bool {
	return s.selected == nil || slices.ContainsFunc(found.Targets, func(name string) bool { return s.selected[name] })
}

// wants reads ignore comments from the trial's own text, since a patch shifts lines.
func (s *search) wants(t *trial, found *finding.Finding) bool {
	if !s.selects(found) {
		return false
	}
	shown := newReport([]finding.Finding{*found})
	s.checker.project.applySettings(shown, s.checker.tree.SourceDir, t.read)
	if s.options.Wanted != nil {
		return shown.Ignored == 0 && s.options.Wanted(found)
	}
	return s.checker.Blocks(shown) || shown.Fails(s.options.FailOn)
}

func signature(d *rules.Diagnosis) string { return fmt.Sprint(d.Rule, d.Failures) }

// wanted returns the findings to fix that have a patch.
func (s *search) wanted(t *trial, givenUp map[string]bool) (found []*rules.Diagnosis) {
	for i := range t.diagnoses {
		if d := &t.diagnoses[i]; firstPatch(d) != nil && s.wants(t, &d.Finding) && !givenUp[signature(d)] {
			found = append(found, d)
		}
	}
	return found
}

func firstPatch(d *rules.Diagnosis) *finding.Fix {
	if at := slices.IndexFunc(d.Fixes, func(fix finding.Fix) bool { return len(fix.Edits) > 0 }); at >= 0 {
		return &d.Fixes[at]
	}
	return nil
}

// fix returns a trial in which the finding is gone and nothing else has got worse, or nil.
func (s *search) fix(from *trial, d *rules.Diagnosis) (*trial, error) {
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
		var left *rules.Diagnosis
		if next != nil {
			left = next.firstBeyond(tolerated)
		}
		if next != nil && left == nil {
			if s.veto != nil {
				reason, err = s.veto(next)
			}
			if reason == "" || err != nil {
				return next, err
			}
		} else if next != nil {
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
	tree, err := s.generate(s.ctx, next.texts)
	if failure, ok := errors.AsType[*cmakeparse.ConfigureError](err); ok {
		first, _, _ := strings.Cut(failure.Output, "\n\n")
		return nil, "CMake rejects it: " + strings.Join(strings.Fields(first), " "), nil
	} else if err != nil {
		return nil, "", err
	}
	if err := s.judge(tree, next); err != nil {
		return nil, "", err
	}
	if next.cutShort != "" {
		return nil, "the compile budget ran out before " + next.cutShort + " was compiled with it; raise --compile-budget", nil
	}
	if name := lostVerdict(from, next); name != "" {
		return nil, "then " + name + " cannot be judged until more is compiled", nil
	}
	return next, "", nil
}

// edit returns a trial with one more fix, not yet judged.
func (s *search) edit(from *trial, fix finding.Fix) (*trial, error) {
	next := &trial{listfiles: from.listfiles, texts: map[string]string{}, steps: append(slices.Clone(from.steps), fix.Title)}
	maps.Copy(next.texts, from.texts)
	byFile := map[string][]finding.Edit{}
	for _, edit := range fix.Edits {
		path := filepath.Join(s.checker.tree.SourceDir, edit.File)
		byFile[path] = append(byFile[path], edit)
	}
	for path, edits := range byFile {
		text, err := from.read(path)
		if err != nil {
			return nil, err
		}
		next.texts[path] = patch.Apply(text, edits)
	}
	return next, nil
}

// lostVerdict names a target that was judged from its objects, and now links some that are not compiled.
// Its failures would seem to be gone.
func lostVerdict(before, after *trial) string {
	for _, verdict := range before.report.Targets {
		if verdict.Stage != Configured && verdict.Link != Unknown && !after.replayed[verdict.Name] {
			return verdict.Name
		}
	}
	for _, old := range before.report.Consumers {
		if old.Verdict != Unknown && !slices.ContainsFunc(after.report.Consumers, func(now Consumer) bool { return now.Name == old.Name && now.Verdict != Unknown }) {
			return old.Name
		}
	}
	return ""
}
