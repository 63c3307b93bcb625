package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"linkgraph/linkcheck"
)

// consumerProject makes a program of each of TARGETS, which takes all of its library and is run.
const consumerProject = `cmake_minimum_required(VERSION 3.16)
project(consumer C CXX)
find_package(${PACKAGE} CONFIG REQUIRED)
file(WRITE ${PROJECT_BINARY_DIR}/main.cpp "int main() { return 0; }\n")
foreach(target ${TARGETS})
  string(MAKE_C_IDENTIFIER use_${target} program)
  add_executable(${program} ${PROJECT_BINARY_DIR}/main.cpp)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL STATIC_LIBRARY)
    target_link_libraries(${program} PRIVATE -Wl,--whole-archive $<TARGET_FILE:${target}> -Wl,--no-whole-archive)
  endif()
  target_link_libraries(${program} PRIVATE ${target})
  add_custom_command(TARGET ${program} POST_BUILD COMMAND ${program})
endforeach()
`

// packageRows takes the target for the name of the tree's package.
func (b *bench) packageRows(ctx context.Context) ([]row, error) {
	if b.tree == "" {
		return nil, errors.New("it needs the built tree of a real project")
	}
	judge := job{args: []string{b.linkgraph, "package", "-B", b.tree}, prepare: b.emptyCache, highestExit: 1}
	targets, err := exportedTargets(ctx, judge.args)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(b.dir, "package")
	defer os.RemoveAll(dir)
	if err := errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, "CMakeLists.txt"), []byte(consumerProject), 0o644)); err != nil {
		return nil, err
	}
	prefix, tree := filepath.Join(dir, "prefix"), filepath.Join(dir, "build")
	install := job{args: []string{"cmake", "--install", b.tree, "--prefix", prefix}, prepare: func(context.Context) error { return os.RemoveAll(prefix) }}
	consume := func(targets ...string) job {
		const script = `cmake -G Ninja -S "$1" -B "$2" -DCMAKE_PREFIX_PATH="$3" -DPACKAGE="$4" -DTARGETS="$5" && { ninja -k0 -C "$2" || true; }`
		return job{
			args:    []string{"sh", "-c", script, "sh", dir, tree, prefix, b.target, strings.Join(targets, ";")},
			prepare: func(context.Context) error { return os.RemoveAll(tree) },
		}
	}
	costs, err := b.race(ctx, judge, install, consume(targets...))
	if err != nil {
		return nil, err
	}
	together, apart, count := cost{seconds: costs[1].seconds + costs[2].seconds}, cost{seconds: costs[1].seconds}, min(b.sample, len(targets))
	for i := range count {
		one, err := consume(targets[i*len(targets)/count]).run(ctx)
		if err != nil {
			return nil, err
		}
		apart.seconds += one.seconds * float64(len(targets)) / float64(count)
	}
	return []row{
		faster(fmt.Sprintf("package, %d targets", len(targets)), costs[0], fmt.Sprintf("a project for each (%d built)", count), apart, 10),
		faster("  the same", costs[0], "one project for all", together, 0),
	}, nil
}

func exportedTargets(ctx context.Context, command []string) (targets []string, err error) {
	text, err := exec.CommandContext(ctx, command[0], append(command[1:], "--format", "json")...).Output()
	var judged linkcheck.Package
	if unread := json.Unmarshal(text, &judged); unread != nil {
		return nil, errors.Join(err, unread)
	}
	for _, c := range judged.Consumers {
		if c.Kind == "cmake" {
			targets = append(targets, c.Name)
		}
	}
	if len(targets) == 0 {
		return nil, errors.New("the tree exports no target")
	}
	return targets, nil
}
