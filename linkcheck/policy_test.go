package linkcheck_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"linkgraph/cmakeparse"
	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

// open checks the project as the command would from its source folder.
func (p *project) open(options linkcheck.Options) (*linkcheck.Checker, *linkcheck.Report) {
	p.t.Helper()
	checker, err := linkcheck.Open(p.t.Context(), linkcheck.Project{Dir: p.source}, options)
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(checker.Close)
	report, err := checker.Check(p.t.Context())
	if err != nil {
		p.t.Fatal(err)
	}
	return checker, report
}

func TestOpenObeysSettingsAndComments(t *testing.T) {
	p := unlinkedLibrary(t)
	p.compile()
	if checker, report := p.open(linkcheck.Options{}); !checker.Blocks(report) || !report.Fails(finding.Error) {
		t.Errorf("with no settings: %+v", report)
	}

	p.write(".linkgraph.toml", "rules.missing-edge = 'warning'\n")
	checker, report := p.open(linkcheck.Options{})
	if checker.Blocks(report) || report.Fails(finding.Error) || !report.Fails(finding.Warning) || report.Targets[0].Hidden {
		t.Errorf("lowered: %+v", report)
	}
	for level, want := range map[finding.Severity]int{finding.Error: 0, finding.Warning: 1} {
		if patch, err := checker.Fix(t.Context(), linkcheck.TrialOptions{FailOn: level}); err != nil || len(patch.Steps) != want {
			t.Errorf("fix at %s: %+v, %v", level, patch, err)
		}
	}

	p.write("CMakeLists.txt", preamble+"add_library(core STATIC core.c)\nadd_executable(app app.c) # linkgraph: ignore missing-edge\n")
	_, report = p.open(linkcheck.Options{})
	if v := report.Targets[0]; len(report.Findings) != 0 || report.Ignored != 1 || v.Link != linkcheck.Fails || !v.Hidden {
		t.Errorf("ignored: %+v", report)
	}
	p.wantSeverities(finding.Error) // the function Check obeys neither
}

func TestTrees(t *testing.T) {
	project := linkcheck.Project{Dir: filepath.Join(t.TempDir(), "p")}
	write := func(name, text string) {
		path := filepath.Join(project.Dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	want := func(count int) {
		t.Helper()
		if trees, err := project.Trees(); len(trees) != count || errors.Is(err, cmakeparse.ErrNoTree) != (count == 0) {
			t.Errorf("got %+v, %v; want %d", trees, err, count)
		}
	}
	write(".git", "")
	want(0)
	write("a/CMakeCache.txt", "")
	write("b/CMakeCache.txt", "")
	want(2)
	write(".linkgraph.toml", "build-dir = 'b'")
	want(1)
	write(".linkgraph.toml", "build-dir = 'c'")
	want(0)
}

func TestABaselineHidesWhatItWasWrittenFrom(t *testing.T) {
	path := filepath.Join(t.TempDir(), "known.json")
	if err := errors.Join(os.WriteFile(path, []byte("old"), 0o600), os.Symlink(path, path+".link")); err != nil {
		t.Fatal(err)
	}
	report := &linkcheck.Report{
		Findings: []finding.Finding{{Rule: "r", Phase: finding.Link, Severity: finding.Error, Targets: []string{"old"}}},
		Targets:  []linkcheck.Verdict{{Name: "old"}, {Name: "new"}},
	}
	if _, err := linkcheck.WriteBaseline(path+".link", report); err != nil {
		t.Fatal(err)
	}
	info, _ := os.Stat(path)
	if beside, _ := os.ReadDir(filepath.Dir(path)); info.Mode() != 0o600 || len(beside) != 2 {
		t.Errorf("mode %v, files %v", info.Mode(), beside)
	}
	known, err := linkcheck.ReadBaseline(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	report.Findings = append(report.Findings, finding.Finding{Rule: "r", Phase: finding.Link, Severity: finding.Error, Targets: []string{"new"}})
	known.Apply(report)
	if len(report.Findings) != 1 || report.Baselined != 1 || !report.Targets[0].Hidden || report.Targets[1].Hidden {
		t.Errorf("got %+v", report)
	}
}
