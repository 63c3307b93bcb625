package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"linkgraph/testdata/tooltest"
)

// needBuildTools gates the tests that configure and build projects.
func needBuildTools(t *testing.T) {
	t.Helper()
	tooltest.Need(t, "cmake", "ninja", "make", "cc", "gcc", "g++", "git")
}

var execCondition = regexp.MustCompile(`\[!?exec:([^\]]+)\]`)

// testscript answers [exec:NAME] itself, so a script that skips for want of a tool would pass in CI.
func TestScriptsHaveTheirTools(t *testing.T) {
	scripts, _ := filepath.Glob("../../testdata/*/*.txtar")
	if len(scripts) == 0 {
		t.Fatal("found no scripts")
	}
	for _, script := range scripts {
		text, err := os.ReadFile(script)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range execCondition.FindAllStringSubmatch(string(text), -1) {
			t.Run(filepath.Base(script), func(t *testing.T) { tooltest.Need(t, match[1]) })
		}
	}
}
