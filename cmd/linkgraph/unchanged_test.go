package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// snapshot describes every file and folder of the sources and the build tree.
func (c *checkout) snapshot() map[string]string {
	states := map[string]string{}
	err := filepath.WalkDir(c.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == ".git" {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err == nil {
			data, _ := os.ReadFile(path) // a folder has none
			states[strings.TrimPrefix(path, c.dir)] = fmt.Sprint(info.Mode(), info.ModTime(), sha256.Sum256(data))
		}
		return err
	})
	if err != nil {
		c.Fatal(err)
	}
	return states
}

var readingCommands = []string{
	"check", "check --tidy --linker lld", "explain app4", "why app4 part0", "fix", "hook",
	"graph --format json", "graph --format dot", "graph --format mermaid", "graph --format html",
	"audit -B build build", "__complete check app",
}

// read runs every reading command. The first has to do any configuring, so they are shuffled.
func (c *checkout) read(when string) {
	c.must("git", "add", "--", "CMakeLists.txt", ":(glob)*.[ch]")
	before := c.snapshot()
	for _, at := range c.project.random.Perm(len(readingCommands)) {
		command := readingCommands[at]
		if _, stderr, code := c.run(append([]string{"linkgraph"}, strings.Fields(command)...)...); code > 1 {
			c.Fatalf("%s: %s exits with %d:\n%s", when, command, code, stderr)
		}
		after := c.snapshot()
		var changed []string
		for _, path := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
			if before[path] != after[path] {
				changed = append(changed, path)
			}
		}
		if slices.Sort(changed); len(changed) > 0 {
			c.Fatalf("%s: %s changed %q", when, command, slices.Compact(changed))
		}
	}
}

func TestReadingLeavesTheTreeAlone(t *testing.T) {
	forEachProject(t, func(c *checkout) {
		c.read("only configured")

		c.build()
		idle := c.build()
		c.read("built")
		if next := c.build(); next != idle {
			c.Errorf("the next build was to say:\n%s\nbut says:\n%s", idle, next)
		}

		c.project.targets[0].compiledOut = true // the listfile is always among the edits
		c.edit()
		c.read("edited")
	})
}
