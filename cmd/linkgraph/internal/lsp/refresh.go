package lsp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"linkgraph/cmakeparse"
	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

// saveDelay lets "save all" start one analysis.
const saveDelay = 150 * time.Millisecond

// keepFresh analyses the project again after each save and each change to its build tree.
func (s *server) keepFresh(ctx context.Context) {
	l := &loader{options: s.options, say: func(message string) { s.log(levelInfo, message) }}
	unfinished := false
	for ctx.Err() == nil {
		current, supersede := context.WithCancel(ctx)
		var helpers sync.WaitGroup
		helpers.Go(func() {
			select {
			case <-s.saved:
				supersede()
			case <-current.Done():
			}
		})
		shown := &progress{server: s, off: !s.showsProgress}
		l.compile = *cmp.Or(s.options.Compile, &linkcheck.CompileOptions{})
		l.compile.Progress = func(done, total int, source string) { shown.report(current, done, total, source) }
		// With the same budget again, a source that takes longer than that would never be judged.
		if unfinished {
			l.compile.Budget = linkcheck.NoBudget
		}
		unfinished = s.refresh(current, l.load(current), shown, &helpers)
		supersede()
		helpers.Wait()
		pause(ctx, saveDelay)
		select {
		case <-s.saved:
			unfinished = false
		default:
		}
	}
}

// refresh publishes what it can, the quickest first. It returns when that is out of date, or at once
// if the compile budget left it unfinished.
func (s *server) refresh(ctx context.Context, in *loaded, shown *progress, helpers *sync.WaitGroup) (unfinished bool) {
	if in.err != nil {
		in.close()
		s.update(ctx, func() { s.showFailure(in) })
		in.watch.wait(ctx)
		return false
	}
	checking, stop := in.watch.untilChange(ctx)
	findings, ok := s.check(checking, in)
	outdated := checking.Err() != nil
	stop()
	shown.end()
	if outdated || in.checker.OutOfBudget() {
		in.close()
		return !outdated
	}
	helpers.Go(func() {
		defer in.close()
		defer shown.end()
		if ok {
			s.readCrossings(ctx, in.checker)
			s.verify(ctx, in, findings)
		}
	})
	in.watch.wait(ctx)
	return false
}

// update drops the results of a run that has been superseded.
func (s *server) update(ctx context.Context, change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() == nil {
		change()
		s.publish()
	}
}

// replaceProblems sends even those that are unchanged, since an editor may have moved or dropped them.
func (s *server) replaceProblems(problems []problem) {
	s.problems = problems
	for uri := range s.published {
		s.sendAgain(uri)
	}
}

func (s *server) showFailure(in *loaded) {
	var problems []problem
	for _, e := range in.cmakeErrors {
		problems = append(problems, in.sources.configureProblem(in.sourceDir, e))
	}
	s.replaceProblems(problems)
	if problems != nil {
		s.lastAlert = ""
		return
	}
	if message := "linkgraph: " + in.err.Error(); message != s.lastAlert {
		severity := levelError
		if errors.Is(in.err, cmakeparse.ErrNoTree) {
			severity = levelWarning
		}
		s.lastAlert = message
		notify(s, "window/showMessage", messageParams{severity, message})
	}
}

func (s *server) check(ctx context.Context, in *loaded) (findings []finding.Finding, ok bool) {
	checked, err := in.checker.Check(ctx)
	// The check reads the build tool's logs, which joins them to the list.
	for _, tree := range append(in.externals, in.tree) {
		in.watch.add(tree.Watched()...)
	}
	var problems []problem
	if err != nil {
		problems = []problem{in.sources.projectProblem(in.sourceDir, levelWarning, notAnalysed, err.Error())}
	} else {
		findings, problems = checked.Findings, in.problems(checked)
	}
	indexed := newProject(in.tree.Graph, in.sources)
	s.update(ctx, func() {
		s.project, s.crossings, s.lastAlert = indexed, nil, ""
		s.replaceProblems(problems)
	})
	return findings, err == nil
}

func (s *server) verify(ctx context.Context, in *loaded, findings []finding.Finding) {
	if !slices.ContainsFunc(findings, worthVerifying) {
		return
	}
	verified, err := in.checker.Verify(ctx, linkcheck.TrialOptions{
		Wanted: func(f *finding.Finding) bool { return worthVerifying(*f) },
	})
	if err != nil {
		s.update(ctx, func() { s.log(levelWarning, "the fixes stay unverified: "+err.Error()) })
		return
	}
	problems := in.problems(verified)
	s.update(ctx, func() { s.problems = problems })
}

// worthVerifying leaves notes out: they predict no failure, so any edit would seem to fix them.
func worthVerifying(f finding.Finding) bool {
	return f.Severity != finding.Note && slices.ContainsFunc(f.Fixes, func(fix finding.Fix) bool { return len(fix.Edits) > 0 })
}

func (s *server) readCrossings(ctx context.Context, checker *linkcheck.Checker) {
	crossings, err := checker.Crossings(ctx)
	s.update(ctx, func() {
		if s.crossings = crossings; err != nil {
			s.log(levelWarning, "cannot read the symbols that cross edges: "+err.Error())
		}
	})
}

const notAnalysed = "not-analysed"
