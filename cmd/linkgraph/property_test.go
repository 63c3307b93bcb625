package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"linkgraph/graph"
	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

var (
	projectSeeds     = flag.Uint64("seeds", 1, "how many random projects to try on each generator")
	firstProjectSeed = flag.Uint64("first-seed", 1, "the seed of the first random project")
)

// checkout is a random project on disk, with its build tree inside it.
type checkout struct {
	*testing.T
	project    *randomProject
	dir, cache string
	generator  string
}

// forEachProject gives a property a configured tree of each seed on each generator.
func forEachProject(t *testing.T, property func(*checkout)) {
	needBuildTools(t)
	t.Parallel()
	for seed := *firstProjectSeed; seed < *firstProjectSeed+*projectSeeds; seed++ {
		for i, generator := range []string{"Ninja", "Unix Makefiles"} {
			t.Run(fmt.Sprint(generator, "/", seed), func(t *testing.T) {
				t.Parallel()
				c := &checkout{T: t, project: newRandomProject(2*seed + uint64(i)), dir: t.TempDir(), cache: t.TempDir(), generator: generator}
				c.Cleanup(func() {
					if c.Failed() {
						c.Logf("CMakeLists.txt:\n%s", c.project.files()["CMakeLists.txt"])
					}
				})
				c.write()
				c.must("git", "init", "-q")
				c.must("cmake", "-B", "build", "-G", generator)
				property(c)
			})
		}
	}
}

// run returns what a command printed, and its exit code.
func (c *checkout) run(args ...string) (stdout, stderr string, code int) {
	c.Helper()
	var out, errs strings.Builder
	command := exec.CommandContext(c.Context(), args[0], args[1:]...)
	command.Dir, command.Stdout, command.Stderr = c.dir, &out, &errs
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "XDG_CACHE_HOME=" + c.cache, "LC_ALL=C", "LD_BIND_NOW=1"}
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		c.Fatal(err)
	}
	return out.String(), errs.String(), command.ProcessState.ExitCode()
}

func (c *checkout) must(args ...string) {
	c.Helper()
	if stdout, stderr, code := c.run(args...); code != 0 {
		c.Fatalf("%q exits with %d:\n%s%s", args, code, stdout, stderr)
	}
}

// write saves the files that differ from the project's, as an editor would.
func (c *checkout) write() {
	time.Sleep(20 * time.Millisecond) // the build tools miss an edit in the same tick as their output
	for name, text := range c.project.files() {
		path := filepath.Join(c.dir, name)
		if old, _ := os.ReadFile(path); string(old) == text {
			continue
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			c.Fatal(err)
		}
	}
}

func (c *checkout) edit() {
	for range 1 + c.project.random.IntN(2) {
		c.Log(c.project.edit())
	}
	c.write()
}

// build makes all that can be made, and returns what the tools said.
func (c *checkout) build() string {
	args := []string{"cmake", "--build", "build", "-j", "1", "--", "-k"}
	if c.generator == "Ninja" {
		args = append(args, "0")
	}
	stdout, stderr, _ := c.run(args...)
	return stdout + stderr
}

func (c *checkout) report(args ...string) linkcheck.Report {
	c.Helper()
	stdout, stderr, _ := c.run(slices.Concat([]string{"linkgraph"}, args, []string{"--format", "json"})...)
	var report linkcheck.Report
	if err := json.Unmarshal([]byte(stdout), &report); err != nil {
		c.Fatalf("%q: %v\n%s", args, err, stderr)
	}
	return report
}

// reality is what the real tools make of one target.
type reality struct{ links, failsToLink, starts bool }

var failedOutput = regexp.MustCompile(`(?m)^(?:FAILED: (?:\[code=\d+\] )?|g?make.*\*\*\* \[\S+ )(?:lib)?(\w+)`)

// buildAndRun links every target anew. One that waits on a failed link neither links nor fails to.
func (c *checkout) buildAndRun() map[string]reality {
	outputs := map[string]string{}
	for _, target := range c.project.targets {
		outputs[target.name] = filepath.Join(c.dir, "build", target.name)
		if target.kind != "" {
			outputs[target.name] = filepath.Join(c.dir, "build", "lib"+target.name+".so")
		}
		os.Remove(outputs[target.name])
	}
	truth := map[string]reality{}
	for _, match := range failedOutput.FindAllStringSubmatch(c.build(), -1) {
		truth[match[1]] = reality{failsToLink: true}
	}
	for _, target := range c.project.targets {
		if _, err := os.Stat(outputs[target.name]); err != nil {
			continue
		}
		code := -1
		if target.kind == "" {
			_, _, code = c.run(outputs[target.name])
		}
		truth[target.name] = reality{links: true, starts: code == 0}
	}
	return truth
}

// hold requires each `ok` and each error to be true. Any other verdict claims nothing.
func (c *checkout) hold(when string, report linkcheck.Report, truth map[string]reality) {
	c.Helper()
	for _, v := range report.Targets {
		is := truth[v.Name]
		if v.Link == linkcheck.Passes && !is.links || v.Link == linkcheck.Fails && is.links ||
			v.Load == linkcheck.Passes && !is.starts || v.Load == linkcheck.Fails && is.starts {
			c.Fatalf("%s: the verdict is %+v, and in reality %+v", when, v, is)
		}
	}
	for _, found := range report.Findings {
		for _, name := range found.Targets {
			if is := truth[name]; found.Severity == finding.Error && (is.starts || is.links && found.Phase == finding.Link) {
				c.Fatalf("%s: %q is an error, and in reality %s is %+v", when, found.Message, name, is)
			}
		}
	}
}

// holdBuilt also requires a verdict on all that the build reached, and that audit agrees with it.
func (c *checkout) holdBuilt(truth map[string]reality) {
	c.Helper()
	report := c.report("check")
	c.hold("after the build", report, truth)
	if len(report.Targets) < randomPrograms {
		c.Fatalf("targets are left out of %+v", report.Targets)
	}
	for _, v := range report.Targets {
		is := truth[v.Name]
		if is.links && v.Link != linkcheck.Passes || is.failsToLink && v.Link != linkcheck.Fails {
			c.Fatalf("after the build: the verdict is %+v, and in reality %+v", v, is)
		}
		if v.Type != graph.Executable || !is.links {
			continue
		}
		audited := linkcheck.Passes
		if slices.ContainsFunc(c.report("audit", "build/"+v.Name).Findings, func(f finding.Finding) bool { return f.Severity == finding.Error }) {
			audited = linkcheck.Fails
		}
		if v.Load != audited {
			c.Fatalf("check says %+v, audit says %s, and in reality %+v", v, audited, is)
		}
	}
}

// TestVerdictsAreTrue checks before each build, when the edits are not compiled yet, and after it.
func TestVerdictsAreTrue(t *testing.T) {
	forEachProject(t, func(c *checkout) {
		step := func() {
			report := c.report("check")
			truth := c.buildAndRun()
			c.hold("before the build", report, truth)
			c.holdBuilt(truth)
		}
		step()
		for range 5 {
			restore := c.project.save()
			c.edit()
			step()
			if c.project.random.IntN(4) > 0 { // the next edit comes with the undoing of this one
				c.Log("undo")
				restore()
			}
		}
	})
}
