// Bench times linkgraph beside the tools that it is meant to beat. docs/performance.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
)

// bench is one run's settings.
type bench struct {
	linkgraph, dir string
	tree, target   string
	vary, wheel    string
	rounds, sample int
}

type comparison struct {
	name string
	run  func(*bench, context.Context) ([]row, error)
}

var comparisons = []comparison{
	{"targets", (*bench).manyTargets},
	{"hook", (*bench).hookRows},
	{"configure", (*bench).listfileRows},
	{"scale", (*bench).scaling},
	{"findings", (*bench).manyFindings},
	{"audit", (*bench).auditPrograms},
	{"wheel", (*bench).auditWheel},
	{"program", (*bench).oneProgram},
	{"edit", (*bench).listfileEdit},
	{"rows", (*bench).manyRows},
	{"matrix", (*bench).matrixRows},
	{"package", (*bench).packageRows},
}

// onRequest are the comparisons that run only if they are named, since they build or install a real project.
var onRequest = []string{"matrix", "package"}

func main() {
	b := &bench{}
	flag.StringVar(&b.linkgraph, "linkgraph", "bin/linkgraph", "the `program` to time")
	flag.StringVar(&b.dir, "dir", "build/bench", "the `folder` that keeps the generated projects between runs")
	flag.StringVar(&b.tree, "tree", "", "the build `tree` of a real project (default: a generated stand-in)")
	flag.StringVar(&b.target, "target", "", "the `name` of a program that is built in that tree, or of its package")
	flag.StringVar(&b.wheel, "wheel", "", "a real wheel `file` (default: a generated one)")
	flag.IntVar(&b.rounds, "rounds", 5, "how often to run each command")
	flag.StringVar(&b.vary, "vary", "", "the `variables` that matrix varies, with blanks between (default: every option is flipped)")
	flag.IntVar(&b.sample, "sample", mostBuiltRows, "how many of the matrix's rows to build from scratch")
	flag.Parse()
	if err := b.run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(chosen []string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := b.validate(chosen); err != nil {
		return err
	}
	if b.dir, err = filepath.Abs(b.dir); err != nil {
		return err
	}
	// Some jobs run in another folder.
	if b.linkgraph, err = filepath.Abs(b.linkgraph); err != nil {
		return err
	}
	if err := os.Setenv("XDG_CACHE_HOME", b.cacheDir()); err != nil {
		return err
	}
	var rows []row
	for _, c := range comparisons {
		if (len(chosen) > 0 || slices.Contains(onRequest, c.name)) && !slices.Contains(chosen, c.name) {
			continue
		}
		fmt.Fprintln(os.Stderr, "measuring", c.name)
		measured, err := c.run(b, ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		rows = append(rows, measured...)
	}
	return printTable(rows)
}

func (b *bench) validate(chosen []string) error {
	var names []string
	for _, c := range comparisons {
		names = append(names, c.name)
	}
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			return fmt.Errorf("no comparison is named %q; choose from %v", name, names)
		}
	}
	switch {
	case (b.tree == "") != (b.target == ""):
		return errors.New("give both a tree and a target, or neither")
	case b.rounds < 1 || b.sample < 1:
		return errors.New("there must be at least one round, and one row in the sample")
	}
	return nil
}

func (b *bench) cacheDir() string { return filepath.Join(b.dir, "cache") }

func (b *bench) forgetAll(context.Context) error { return os.RemoveAll(b.cacheDir()) }

// emptyCache leaves the trees' records and private copies, without which CMake would run.
func (b *bench) emptyCache(context.Context) (err error) {
	dir := filepath.Join(b.cacheDir(), "linkgraph")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() || entry.Name() == "objects" {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

// check is a job that counts findings as an answer.
func (b *bench) check(tree string, prepare func(context.Context) error) job {
	return job{args: []string{b.linkgraph, "check", "-B", tree}, prepare: prepare, highestExit: 1}
}
