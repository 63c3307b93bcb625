package main

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

const (
	headerUsers = 100
	// headerEnd follows the comment, so that the comment moves code to other lines.
	headerEnd = "inline int lastInHeader() { return 0; }\n"
)

// oneHeader is a C++ program whose sources all include common.h, and take about a second each to compile.
func oneHeader(write func(name, text string)) string {
	write("common.h", `#pragma once
#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <vector>
template <class Row> std::string tabulate(std::vector<Row> rows, const std::function<int(const Row &)> &weigh) {
    std::stable_sort(rows.begin(), rows.end(), [&](const Row &a, const Row &b) { return weigh(a) < weigh(b); });
    std::map<std::string, std::shared_ptr<Row>> byName;
    for (const Row &row : rows) byName[row.name] = std::make_shared<Row>(row);
    std::ostringstream out;
    for (const auto &entry : byName) out << entry.first << ' ' << weigh(*entry.second) << '\n';
    return out.str();
}`+editMark+headerEnd)
	write("main.cpp", "int unit0(const char *);\nint main(int, char **args) { return unit0(args[0]); }\n")
	var sources string
	for i := range headerUsers {
		write(fmt.Sprintf("unit%d.cpp", i), fmt.Sprintf(`#include "common.h"
int unit%[2]d(const char *);
struct Row%[1]d { std::string name; int weight; };
int unit%[1]d(const char *text) {
    std::string table = tabulate<Row%[1]d>({{text, %[1]d}, {"other", 1}}, [](const Row%[1]d &row) { return row.weight; });
    return table.empty() ? unit%[2]d(text) : 0;
}
`, i, (i+1)%headerUsers))
		sources += fmt.Sprintf(" unit%d.cpp", i)
	}
	return "project(oneheader CXX)\nadd_compile_options(-O2)\nadd_library(units STATIC" + sources + ")\n" +
		"add_executable(app main.cpp)\ntarget_link_libraries(app PRIVATE units)\n"
}

func (b *bench) hookRows(ctx context.Context) ([]row, error) {
	tree, err := b.configure(ctx, "oneheader", oneHeader)
	if err != nil {
		return nil, err
	}
	source, err := b.sourceEdit(ctx, tree)
	if err != nil {
		return nil, err
	}
	header, err := b.headerEdit(ctx, tree)
	return append([]row{source}, header...), err
}

// hook returns a job that first stages an ending for the file which no run has seen.
func (b *bench) hook(ctx context.Context, tree, name string, ending func(unique int64) string) (job, error) {
	file, err := openEdited(tree, name)
	if err != nil {
		return job{}, err
	}
	dir := filepath.Dir(file.path)
	stage := func(ctx context.Context) error {
		if err := file.endWith(ending(time.Now().UnixNano())); err != nil {
			return err
		}
		_, err := output(ctx, "git", "-C", dir, "add", "--all")
		settle()
		return err
	}
	for _, step := range [][]string{{"git", "init", dir}, {"ninja", "-C", tree}, {b.linkgraph, "check", "-B", tree}} {
		settle()
		if _, err := output(ctx, step...); err != nil {
			return job{}, err
		}
	}
	// A budget that ran out would pass for speed.
	return job{args: []string{b.linkgraph, "hook", "-B", tree, "--compile-budget", "1h"}, dir: dir, prepare: stage}, nil
}

func (b *bench) sourceEdit(ctx context.Context, tree string) (row, error) {
	hook, err := b.hook(ctx, tree, "unit0.cpp", func(unique int64) string { return fmt.Sprintf("long edited() { return %d; }\n", unique) })
	if err != nil {
		return row{}, err
	}
	const object, scratch = "CMakeFiles/units.dir/unit0.cpp.o", "../scratch.o"
	command, err := output(ctx, "ninja", "-C", tree, "-t", "commands", "-s", object)
	if err != nil {
		return row{}, err
	}
	costs, err := b.race(ctx, hook, job{args: []string{"sh", "-c", strings.ReplaceAll(command, object, scratch)}, dir: tree})
	if err != nil {
		return row{}, err
	}
	return slower("hook after an edit to one C++ source", costs[0], "compiler", costs[1], 1.3), nil
}

// headerEdit times the first edit and the rebuild once, since each rebuild takes a minute.
func (b *bench) headerEdit(ctx context.Context, tree string) ([]row, error) {
	if err := b.emptyCache(ctx); err != nil {
		return nil, err
	}
	lines := 0
	hook, err := b.hook(ctx, tree, "common.h", func(unique int64) string {
		lines++
		return strings.Repeat(fmt.Sprintf("// Note %d\n", unique), lines) + headerEnd
	})
	if err != nil {
		return nil, err
	}
	first, err := hook.run(ctx)
	if err != nil {
		return nil, err
	}
	later, err := b.race(ctx, hook)
	if err != nil {
		return nil, err
	}
	rebuild, err := job{args: []string{"ninja", "-C", tree, "-j", strconv.Itoa(runtime.NumCPU())}}.run(ctx)
	return []row{
		faster(fmt.Sprintf("hook after a comment changes in a header of %d sources", headerUsers), later[0], "rebuild", rebuild, 8),
		faster("  the first such edit", first, "rebuild", rebuild, 0),
	}, err
}
