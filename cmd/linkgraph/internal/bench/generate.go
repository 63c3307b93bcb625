package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// project passes each source to write, and returns the body of its CMakeLists.txt.
type project func(write func(name, text string)) string

// layered is a sound C project in ten layers. A library has 200 functions, each of which calls into one
// of three libraries of the layer below. A third of the libraries are static, and a tenth of the targets programs.
func layered(targets int) project {
	const layers, functions, edges = 10, 200, 3
	return func(write func(name, text string)) string {
		random := rand.New(rand.NewPCG(1, 0))
		var listfile strings.Builder
		var below []string
		for layer := range layers {
			var libraries []string
			for i := range targets / layers {
				name, source := fmt.Sprintf("t%d_%d", layer, i), ""
				used := random.Perm(len(below))[:min(edges, len(below))]
				define := func(signature string) {
					callee := name + "_0"
					if len(used) > 0 {
						callee = fmt.Sprintf("%s_%d", below[used[random.IntN(len(used))]], random.IntN(functions))
					}
					source += fmt.Sprintf("int %s(int);\nint %s { return n > 1 ? %[1]s(n - 1) : 0; }\n", callee, signature)
				}
				if i%10 == 0 && layer > 0 {
					define("main(int n, char **args)")
					fmt.Fprintf(&listfile, "add_executable(%s %[1]s.c)\n", name)
				} else {
					for number := range functions {
						define(fmt.Sprintf("%s_%d(int n)", name, number))
					}
					fmt.Fprintf(&listfile, "add_library(%s %s %[1]s.c)\n", name, []string{"STATIC", "SHARED", "SHARED"}[random.IntN(3)])
					libraries = append(libraries, name)
				}
				for _, at := range used {
					fmt.Fprintf(&listfile, "target_link_libraries(%s %s %s)\n", name, []string{"PUBLIC", "PRIVATE"}[random.IntN(2)], below[at])
				}
				write(name+".c", source)
			}
			below = libraries
		}
		return "project(layered C)\nset(CMAKE_POSITION_INDEPENDENT_CODE ON)\n" + listfile.String()
	}
}

const standInTarget = "app"

// standIn is a C++ program whose objects, full of templates and debugging information, pass 100 MB.
func standIn(write func(name, text string)) string {
	const units = 32
	listfile := "project(standin CXX)\nadd_compile_options(-g3)\nadd_executable(" + standInTarget + " main.cpp)\n"
	write("main.cpp", "int unit0(const char *);\nint main(int, char **args) { return unit0(args[0]); }\n")
	for i := range units {
		write(fmt.Sprintf("unit%d.cpp", i), fmt.Sprintf(`#include <future>
#include <map>
#include <regex>
int unit%[2]d(const char *);
struct Own%[1]d { std::string text; };
int unit%[1]d(const char *text) {
    std::map<std::string, std::vector<Own%[1]d>> seen;
    seen[text].push_back(std::async([=] { return Own%[1]d{text}; }).get());
    return std::regex_match(text, std::regex("x+")) || std::regex_match(L"y", std::wregex(L"z+")) ? unit%[2]d(text) : 0;
}
`, i, min(i+1, units-1)))
		listfile += fmt.Sprintf("add_library(unit%d STATIC unit%[1]d.cpp)\ntarget_link_libraries(%s PRIVATE unit%[1]d)\n", i, standInTarget)
	}
	return listfile
}

// configure writes a project unless an earlier run did, and returns its tree, which links with mold.
func (b *bench) configure(ctx context.Context, name string, generate project) (tree string, err error) {
	source, tree := filepath.Join(b.dir, name, "src"), filepath.Join(b.dir, name, "build")
	const listfile = "CMakeLists.txt"
	if _, absent := os.Stat(filepath.Join(source, listfile)); absent != nil {
		err = os.MkdirAll(source, 0o755)
		write := func(name, text string) {
			if err == nil {
				err = os.WriteFile(filepath.Join(source, name), []byte(text), 0o644)
			}
		}
		if write(listfile, "cmake_minimum_required(VERSION 3.16)\n"+generate(write)); err != nil {
			return "", err
		}
	}
	if _, absent := os.Stat(filepath.Join(tree, "build.ninja")); absent != nil {
		fmt.Fprintln(os.Stderr, "  building", tree, "for this and later runs")
		_, err = output(ctx, "cmake", "-S", source, "-B", tree, "-G", "Ninja",
			"-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=mold", "-DCMAKE_SHARED_LINKER_FLAGS=-fuse-ld=mold")
	}
	return tree, err
}
