package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"linkgraph/cmakeparse"
	"linkgraph/linkcheck"
)

// mostBuiltRows is how many rows a peer builds. Its time for more is scaled from those.
const mostBuiltRows = 10

// projectCopy is a copy of a real project, which can be edited. Every row is built in the same folder, as suits ccache.
type projectCopy struct {
	variants          *cmakeparse.Variants
	source, tree, dir string
}

// matrixRows times each job once, since building the rows takes from minutes to hours.
func (b *bench) matrixRows(ctx context.Context) ([]row, error) {
	if b.tree == "" {
		return nil, errors.New("it needs the tree of a real project")
	}
	tree, program, _, err := b.builtProgram(ctx)
	if err != nil {
		return nil, err
	}
	p, err := copyProject(ctx, tree, filepath.Join(b.dir, "matrix"))
	if err != nil {
		return nil, err
	}
	defer p.close()
	if _, err := p.build(ctx, nil, true); err != nil {
		return nil, err
	}
	// The tree has ccache for its launcher, but linkgraph is to start with no cache at all.
	matrix := job{args: []string{"env", "CCACHE_DISABLE=1", b.linkgraph, "matrix", "-B", p.tree}, prepare: b.forgetAll, highestExit: 1}
	for axis := range strings.FieldsSeq(b.vary) {
		matrix.args = append(matrix.args, "--vary", axis)
	}
	first, err := matrix.run(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := listRows(ctx, matrix.args)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(program.Units, func(unit *cmakeparse.Unit) bool { return !filepath.IsAbs(tree.Relative(unit.Source)) })
	if at < 0 {
		return nil, fmt.Errorf("%s has no source in %s to edit", b.target, tree.SourceDir)
	}
	name := tree.Relative(program.Units[at].Source)
	again, err := afterEdit(ctx, matrix, filepath.Join(p.source, name))
	if err != nil {
		return nil, err
	}
	fmt.Fprintln(os.Stderr, "  matrix took", first, "and after the edit", again)
	cached, err := p.buildRows(ctx, rows, mostBuiltRows, true)
	if err != nil {
		return nil, err
	}
	afresh, err := p.buildRows(ctx, rows, b.sample, false)
	building, goals := fmt.Sprintf("building (%d built)", min(b.sample, len(rows))), [3]float64{10, 2, 50}
	if b.vary == "" {
		goals = [3]float64{8}
	}
	return []row{
		faster(fmt.Sprintf("matrix, %d rows, %.0f MiB", len(rows), first.memory), first, building, afresh, goals[0]),
		faster("  the same", first, "ccache", cached, goals[1]),
		faster("  after an edit to "+name, again, building, afresh, goals[2]),
	}, err
}

func copyProject(ctx context.Context, tree *cmakeparse.Tree, dir string) (p *projectCopy, err error) {
	p = &projectCopy{dir: dir, source: filepath.Join(dir, "src"), tree: filepath.Join(dir, "build")}
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755), os.Setenv("CCACHE_DIR", filepath.Join(dir, "ccache"))); err != nil {
		return nil, err
	}
	if _, err := output(ctx, "cp", "-a", tree.SourceDir+"/.", p.source); err != nil {
		return nil, err
	}
	p.variants, err = cmakeparse.NewVariants(ctx, tree, 0)
	return p, err
}

func (p *projectCopy) close() { _ = errors.Join(p.variants.Close(), os.RemoveAll(p.dir)) }

// build configures and builds a row from nothing. A row that fails has still cost its time.
func (p *projectCopy) build(ctx context.Context, settings map[string]string, withCcache bool) (cost, error) {
	args := slices.Concat([]string{"cmake"}, p.variants.Command(cmakeparse.Variant{Settings: settings}), []string{"-S", p.source, "-B", p.tree})
	if withCcache {
		args = append(args, "-DCMAKE_C_COMPILER_LAUNCHER=ccache", "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache", "-DCMAKE_CUDA_COMPILER_LAUNCHER=ccache")
	}
	configured, err := job{args: args, prepare: func(context.Context) error { return os.RemoveAll(p.tree) }, highestExit: 1}.run(ctx)
	if err != nil {
		return cost{}, err
	}
	args = []string{"cmake", "--build", p.tree, "-j", strconv.Itoa(runtime.NumCPU())}
	if !withCcache {
		// Some projects look for ccache by themselves.
		args = append([]string{"env", "CCACHE_DISABLE=1"}, args...)
	}
	built, err := job{args: args, highestExit: 2}.run(ctx)
	return cost{seconds: configured.seconds + built.seconds}, err
}

// buildRows builds at most so many rows, evenly spread, and scales their time to all.
func (p *projectCopy) buildRows(ctx context.Context, rows []*linkcheck.Configuration, most int, withCcache bool) (total cost, err error) {
	count := min(most, len(rows))
	for i := range count {
		chosen := rows[i*len(rows)/count]
		one, err := p.build(ctx, chosen.Settings, withCcache)
		if err != nil {
			return cost{}, err
		}
		fmt.Fprintln(os.Stderr, "  built", chosen.Name, "in", one)
		total.seconds += one.seconds * float64(len(rows)) / float64(count)
	}
	return total, nil
}

func listRows(ctx context.Context, matrix []string) ([]*linkcheck.Configuration, error) {
	text, err := exec.CommandContext(ctx, matrix[0], slices.Concat(matrix[1:], []string{"--list", "--format", "json"})...).Output()
	if err != nil {
		return nil, err
	}
	var listed linkcheck.Matrix
	err = json.Unmarshal(text, &listed)
	return listed.Configurations, err
}

// afterEdit runs a job while a source has one more function.
func afterEdit(ctx context.Context, j job, source string) (cost, error) {
	original, err := os.ReadFile(source)
	if err != nil {
		return cost{}, err
	}
	j.prepare = func(context.Context) error {
		defer settle()
		return os.WriteFile(source, fmt.Appendf(nil, "%s\nint bench_edited(void);\nint bench_edited(void) { return 1; }\n", original), 0o644)
	}
	took, err := j.run(ctx)
	return took, errors.Join(err, os.WriteFile(source, original, 0o644))
}

// withOptions is a C program of 100 sources that share a configured header. Each option takes a function out of one.
func withOptions(options int) project {
	return func(write func(name, text string)) string {
		listfile, header, sources := "project(options C)\n", "", ""
		for i := range options {
			listfile += fmt.Sprintf("option(WITH_PART_%03d \"\" ON)\n", i)
			header += fmt.Sprintf("#cmakedefine WITH_PART_%03d\n", i)
		}
		for i := range 100 {
			write(fmt.Sprintf("part%d.c", i), fmt.Sprintf(`#include <stdio.h>
#include "config.h"
int part%[2]d(int);
#ifdef WITH_PART_%03[1]d
int extra%[1]d(void) { return puts("extra"); }
#endif
int part%[1]d(int n) { return n > 0 ? part%[2]d(n - 1) : 0; }
`, i, (i+1)%100))
			sources += fmt.Sprintf(" part%d.c", i)
		}
		write("config.h.in", header)
		write("main.c", "int part0(int);\nint main(int n, char **args) { return part0(n); }\n")
		return listfile + "configure_file(config.h.in config.h)\ninclude_directories(${CMAKE_BINARY_DIR})\n" +
			"add_library(parts" + sources + ")\nadd_executable(app main.c)\ntarget_link_libraries(app PRIVATE parts)\n"
	}
}

func (b *bench) manyRows(ctx context.Context) ([]row, error) {
	var jobs []job
	for _, rows := range []int{10, 100} {
		// The tree's own row and BUILD_SHARED_LIBS make up the number.
		tree, err := b.configure(ctx, fmt.Sprint("rows", rows), withOptions(rows-2))
		if err == nil {
			_, err = output(ctx, "ninja", "-C", tree)
		}
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, job{args: []string{b.linkgraph, "matrix", "-B", tree}, prepare: b.forgetAll})
	}
	costs, err := b.race(ctx, jobs...)
	if err != nil {
		return nil, err
	}
	return []row{slower("matrix, 100 rows", costs[1], "10 rows", costs[0], 10), memory(costs[1], "10 rows", costs[0], 10)}, nil
}
