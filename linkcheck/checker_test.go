package linkcheck_test

import (
	"context"
	"errors"
	"sync"
	"testing"

	"linkgraph/linkcheck"
)

func unlinkedLibrary(t *testing.T) *project {
	t.Helper()
	return newProject(t, map[string]string{
		"core.c": function("core"), "app.c": function("main", "core"),
		"CMakeLists.txt": preamble + "add_library(core STATIC core.c)\nadd_executable(app app.c)\n",
	})
}

func TestConcurrentQuestionsShareOneReplay(t *testing.T) {
	tree, replayed := unlinkedLibrary(t).compile(), 0
	ctx, checker := t.Context(), linkcheck.NewChecker(tree, linkcheck.Options{Progress: func(int, int, string) { replayed++ }})
	defer checker.Close()
	questions := map[string]func() (bool, error){
		"check": func() (bool, error) {
			report, err := checker.Check(ctx)
			return err == nil && report.Targets[0].Link == linkcheck.Fails, err
		},
		"explain": func() (bool, error) {
			explanation, _, err := checker.Explain(ctx, "app")
			return err == nil && explanation.Modules[0].Providers[0].Status == linkcheck.Missing, err
		},
		"why": func() (bool, error) {
			answers, err := checker.Why(ctx, "app", "core")
			return err == nil && answers[0].Status == "out", err
		},
		"survey": func() (bool, error) {
			survey, err := checker.Survey(ctx, tree.Graph.Targets())
			return err == nil && len(survey.Modules) == 1, err
		},
		"crossings": func() (bool, error) {
			crossings, err := checker.Crossings(ctx)
			return crossings != nil, err
		},
		"fix": func() (bool, error) {
			patch, err := checker.Fix(ctx, linkcheck.TrialOptions{})
			return err == nil && len(patch.Files) == 1 && len(patch.After.Findings) == 0, err
		},
		"verify": func() (bool, error) {
			report, err := checker.Verify(ctx, linkcheck.TrialOptions{})
			return err == nil && report.Findings[0].Fixes[0].Verified, err
		},
	}
	var group sync.WaitGroup
	for name, ask := range questions {
		group.Go(func() {
			if right, err := ask(); !right {
				t.Errorf("%s gave a wrong answer; error: %v", name, err)
			}
		})
	}
	group.Wait()
	if replayed != 1 {
		t.Errorf("the one link was replayed %d times", replayed)
	}
	if report, err := checker.Check(ctx); err != nil || report.Findings[0].Fixes[0].Verified {
		t.Errorf("Verify changed a later report: %+v, %v", report, err)
	}
}

func TestACancelledQuestionLeavesTheCheckerUsable(t *testing.T) {
	first, cancel := context.WithCancel(t.Context())
	defer cancel()
	checker := linkcheck.NewChecker(unlinkedLibrary(t).compile(), linkcheck.Options{Progress: func(int, int, string) { cancel() }})
	if _, err := checker.Check(first); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	report, err := checker.Check(t.Context())
	checker.Close()
	if err != nil || len(report.Findings) != 1 || report.Findings[0].Symbols[0] != "core" {
		t.Errorf("got %+v, %v", report, err)
	}
	if _, err := checker.Crossings(t.Context()); err == nil {
		t.Error("a closed checker answered")
	}
}
