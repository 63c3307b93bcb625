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
	// report is from the last `finds`.
	report linkcheck.Report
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

// configure makes a new build tree.
func (f *fixture) configure([]string) {
	f.Check(os.RemoveAll(f.MkAbs("build")))
	probes, _ := filepath.Glob(filepath.Join(f.seed, "build/CMakeFiles/[0-9]*/*.cmake"))
	for _, path := range append(probes, filepath.Join(f.seed, "build/CMakeCache.txt")) {
		copied := f.MkAbs(".") + strings.TrimPrefix(path, f.seed)
		f.Check(os.MkdirAll(filepath.Dir(copied), 0o755))
		f.Check(os.WriteFile(copied, []byte(strings.ReplaceAll(f.ReadFile(path), f.seed, f.MkAbs("."))), 0o644))
	}
	f.Check(f.Exec("cmake", "-S", ".", "-B", "build"))
}

var objectRule = regexp.MustCompile(`(?m)^build (\S+\.o):`)

// compile makes a new build tree and its objects, and links nothing.
func (f *fixture) compile([]string) {
	f.configure(nil)
	args := []string{"-C", "build"}
	for _, match := range objectRule.FindAllStringSubmatch(f.ReadFile("build/build.ninja"), -1) {
		args = append(args, match[1])
	}
	f.Check(f.Exec("ninja", args...))
}

// finds 'SEVERITY PHASE RULE FILE:LINE TARGET,...'... requires exactly these findings, and the exit
// code that goes with them. If there are any, it leaves their text in stdout.
func (f *fixture) finds(want []string) {
	exit := f.Exec("linkgraph", "check", "--format", "json")
	f.report = linkcheck.Report{}
	f.Check(json.Unmarshal([]byte(f.ReadFile("stdout")), &f.report))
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

var failedLink = regexp.MustCompile(`(?m)^FAILED: (?:\[code=\d+\] )?(?:lib(\w+)\.so|(\w+))`)

// confirm builds everything and runs each program, and requires the verdicts of the last `finds` to
// hold. It leaves what the tools said in stdout.
func (f *fixture) confirm([]string) {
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
		// Where the warning or note is about starting, the script itself shows what happens.
		unsure := slices.ContainsFunc(f.report.Findings, func(found finding.Finding) bool { return found.Severity != finding.Error })
		if v.Type != graph.Executable || failed[v.Name] || unsure {
			continue
		}
		err := f.Exec(f.MkAbs("build/" + v.Name))
		said += f.ReadFile("stderr")
		if err == nil && v.Load != linkcheck.Passes || err != nil && v.Load != linkcheck.Fails {
			f.Fatalf("the load verdict on %s is %q, and running it gives: %v", v.Name, v.Load, err)
		}
	}
	_, _ = fmt.Fprint(f.Stdout(), said)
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
