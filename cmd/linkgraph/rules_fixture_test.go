package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"linkgraph/graph"
	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

// fixture is the state of one script in testdata/rules. Its methods are the script's commands.
type fixture struct {
	*testscript.TestScript
	seed string
	// windows holds CMake's arguments for MinGW, once the script has asked for it.
	windows []string
	// report is from the last check.
	report linkcheck.Report
	// systems are those that the script has built for.
	systems []string
}

type fixtureKey struct{}

func onFixture(command func(*fixture, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		f, _ := ts.Value(fixtureKey{}).(*fixture)
		if f.TestScript = ts; negated {
			ts.Fatalf("this command cannot be negated")
		}
		command(f, args)
	}
}

// seedTree has CMake examine the compilers once, which takes longer than all the rest of a fixture.
func seedTree(t *testing.T) string {
	t.Helper()
	needBuildTools(t)
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "CMakeLists.txt"), []byte("cmake_minimum_required(VERSION 3.17)\nproject(example C CXX)\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "cmake", "-G", "Ninja", "-S", dir, "-B", filepath.Join(dir, "build"))
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "CC=gcc", "CXX=g++"}
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return dir
}

// mingw CPU has later trees built for Windows. Their programs are not run.
func (f *fixture) mingw(args []string) {
	f.windows = []string{"-GNinja", "-DCMAKE_SYSTEM_NAME=Windows", "-DCMAKE_C_COMPILER=" + args[0] + "-w64-mingw32-gcc", "-DCMAKE_C_COMPILER_WORKS=1"}
}

// configure [ARG...] makes a new build tree.
func (f *fixture) configure(args []string) { f.Check(f.configureIn(f.MkAbs("."), args...)) }

func (f *fixture) configureIn(dir string, args ...string) error {
	f.Check(os.RemoveAll(filepath.Join(dir, "build")))
	if f.windows != nil {
		return f.Exec("cmake", slices.Concat([]string{"-S", dir, "-B", filepath.Join(dir, "build")}, f.windows, args)...)
	}
	probes, _ := filepath.Glob(filepath.Join(f.seed, "build/CMakeFiles/[0-9]*/*.cmake"))
	for _, path := range append(probes, filepath.Join(f.seed, "build/CMakeCache.txt")) {
		copied := dir + strings.TrimPrefix(path, f.seed)
		f.Check(os.MkdirAll(filepath.Dir(copied), 0o755))
		f.Check(os.WriteFile(copied, []byte(strings.ReplaceAll(f.ReadFile(path), f.seed, dir)), 0o644))
	}
	return f.Exec("cmake", append([]string{"-S", dir, "-B", filepath.Join(dir, "build")}, args...)...)
}

var objectRule = regexp.MustCompile(`(?m)^build (\S+\.o(?:bj)?):`)

// compile makes a new build tree and its objects, and links nothing.
func (f *fixture) compile(settings []string) {
	f.configure(settings)
	args := []string{"-C", "build"}
	for _, match := range objectRule.FindAllStringSubmatch(f.ReadFile("build/build.ninja"), -1) {
		args = append(args, match[1])
	}
	f.Check(f.Exec("ninja", args...))
}

// check sets the report, and returns the error for an exit code other than 0.
func (f *fixture) check(flags ...string) error {
	exit := f.Exec("linkgraph", append([]string{"check", "--format", "json"}, flags...)...)
	f.report = linkcheck.Report{}
	f.Check(json.Unmarshal([]byte(f.ReadFile("stdout")), &f.report))
	return exit
}

// finds 'SEVERITY PHASE RULE FILE:LINE TARGET,...'... requires exactly these findings, and the exit
// code that goes with them. If there are any, it leaves their text in stdout.
func (f *fixture) finds(want []string) {
	exit := f.check()
	var got []string
	code := "0"
	for _, found := range f.report.Findings {
		got = append(got, fmt.Sprintf("%s %s %s %s:%d %s",
			found.Severity, found.Phase, found.Rule, found.Location.File, found.Location.Line, strings.Join(found.Targets, ",")))
		if found.Severity == finding.Error {
			code = "1"
		}
	}
	expectExit(f.TestScript, code, exit)
	if len(got) > 0 {
		exits(f.TestScript, false, []string{code, "linkgraph", "check"})
	}
	if !slices.Equal(got, want) {
		f.Fatalf("found %q, want %q", got, want)
	}
}

var failedLink = regexp.MustCompile(`(?m)^FAILED: (?:\[code=\d+\] )?(?:lib(\w+)\.(?:so|dll)|(\w+))`)

// confirm [NAME=value...] builds everything and runs each program, and requires the verdicts of the last
// `finds` to hold. The variables are for the programs alone. It leaves what the tools said in stdout.
func (f *fixture) confirm(env []string) {
	built := f.Exec("ninja", "-C", "build", "-k", "0")
	said := f.ReadFile("stdout")
	failed := map[string]bool{}
	for _, match := range failedLink.FindAllStringSubmatch(said, -1) {
		failed[match[1]+match[2]] = true
	}
	if built != nil && len(failed) == 0 {
		f.Fatalf("the build failed, but not in a link")
	}
	for _, v := range f.report.Targets {
		if failed[v.Name] != (v.Link == linkcheck.Fails) || len(f.report.Findings) == 0 && v.Link != linkcheck.Passes {
			f.Fatalf("the link verdict on %s is %q, and the real link failed: %t", v.Name, v.Link, failed[v.Name])
		}
		if v.Type != graph.Executable || failed[v.Name] || f.windows != nil {
			continue
		}
		err := f.Exec("env", append(slices.Clone(env), "build/"+v.Name)...)
		said += f.ReadFile("stderr")
		// Only a warning or a note can leave the verdict open.
		unsure := slices.ContainsFunc(f.report.Findings, func(found finding.Finding) bool { return found.Severity != finding.Error })
		open := v.Load != linkcheck.Passes && v.Load != linkcheck.Fails
		if open && !unsure || !open && (err == nil) != (v.Load == linkcheck.Passes) {
			f.Fatalf("the load verdict on %s is %q, and running it gives: %v", v.Name, v.Load, err)
		}
	}
	_, _ = fmt.Fprint(f.Stdout(), said)
}

// patched [--tidy | NAME=value...] applies linkgraph's own patch, after which the project must build and its
// programs run, as in `confirm`. It then puts CMakeLists.txt back.
// With --package, it applies the patch for the package and keeps it.
func (f *fixture) patched(args []string) {
	if slices.Contains(args, "--package") {
		f.Check(os.RemoveAll(f.MkAbs("prefix")))
		f.Check(f.Exec("linkgraph", append([]string{"fix", "--write"}, args...)...))
		return
	}
	original := f.ReadFile("CMakeLists.txt")
	if slices.Contains(args, "--tidy") {
		f.applyFirstFix(args)
		args = nil
	} else {
		f.Check(f.Exec("linkgraph", "fix", "--write", "--fail-on", "warning"))
	}
	if f.ReadFile("CMakeLists.txt") == original {
		f.Fatalf("there is no patch")
	}
	f.Check(f.Exec("ninja", "-C", "build"))
	f.Check(f.check("--fail-on", "warning"))
	for _, v := range f.report.Targets {
		if v.Link != linkcheck.Passes || v.Type == graph.Executable && v.Load != linkcheck.Passes && f.windows == nil {
			f.Fatalf("after the patch, the verdict is %+v", v)
		}
	}
	f.confirm(args)
	for _, system := range f.systems {
		f.crosses([]string{system})
	}
	f.Check(os.WriteFile(f.MkAbs("CMakeLists.txt"), []byte(original), 0o644))
}

// applyFirstFix edits as an editor would. It serves the notes of --tidy, which `fix` leaves alone.
func (f *fixture) applyFirstFix(flags []string) {
	f.Check(f.check(flags...))
	report := f.report
	if len(report.Findings) == 0 || len(report.Findings[0].Fixes) == 0 {
		f.Fatalf("there is no fix")
	}
	edits := report.Findings[0].Fixes[0].Edits
	slices.SortFunc(edits, func(a, b finding.Edit) int { return b.Offset - a.Offset })
	for _, edit := range edits {
		text := f.ReadFile(edit.File)
		f.Check(os.WriteFile(f.MkAbs(edit.File), []byte(text[:edit.Offset]+edit.Text+text[edit.Offset+edit.Length:]), 0o644))
	}
}

// doubts TARGET... requires that none of these is called sound, be it unknown or known to fail.
func (f *fixture) doubts(targets []string) {
	_ = f.check()
	report := f.report
	for _, name := range targets {
		at := slices.IndexFunc(report.Targets, func(v linkcheck.Verdict) bool { return v.Name == name })
		if at < 0 || report.Targets[at].Link == linkcheck.Passes || report.Targets[at].Load == linkcheck.Passes {
			f.Fatalf("%s is passed or left out", name)
		}
	}
}

// replace FILE OLD NEW edits the one place where OLD is. In NEW, \n is a line break.
func (f *fixture) replace(args []string) {
	text := f.ReadFile(args[0])
	if n := strings.Count(text, args[1]); n != 1 {
		f.Fatalf("%s has %q %d times", args[0], args[1], n)
	}
	text = strings.Replace(text, args[1], strings.ReplaceAll(args[2], `\n`, "\n"), 1)
	f.Check(os.WriteFile(f.MkAbs(args[0]), []byte(text), 0o644))
}
