package cmakeparse_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"linkgraph/cmakeparse"
	"linkgraph/graph/build"
)

func (p *project) variants() *cmakeparse.Variants {
	p.Helper()
	v, err := cmakeparse.NewVariants(p.Context(), p.load(), time.Minute)
	must(p, err)
	p.Cleanup(func() { must(p, v.Close()) })
	return v
}

// setting makes a variant from NAME=value words.
func setting(words string) cmakeparse.Variant {
	settings := map[string]string{}
	for word := range strings.FieldsSeq(words) {
		name, value, _ := strings.Cut(word, "=")
		settings[name] = value
	}
	return cmakeparse.Variant{Settings: settings}
}

func (p *project) row(v *cmakeparse.Variants, variant cmakeparse.Variant) *build.Plan {
	p.Helper()
	tree, err := v.Configure(p.Context(), variant)
	must(p, err)
	return tree.Plan()
}

// outcome spells a plan's commands and its configured header, without the build folder's name.
func (p *project) outcome(plan *build.Plan) string {
	text, overlaid := plan.Overlay[plan.BuildDir+"/config.h"]
	if !overlaid {
		text = p.read(plan.BuildDir + "/config.h")
	}
	for _, product := range plan.Products {
		text += fmt.Sprintln(product.Output, product.Link)
		for _, unit := range product.Units {
			command, err := plan.History.Command(unit)
			text += fmt.Sprintln(command, err)
		}
	}
	return strings.ReplaceAll(text, plan.BuildDir, "")
}

// holdAgainstFresh compares a row with a real configure that has these arguments, and with one by its Command.
func (p *project) holdAgainstFresh(v *cmakeparse.Variants, variant cmakeparse.Variant, args ...string) {
	p.Helper()
	got := p.outcome(p.row(v, variant))
	for _, args := range [][]string{append([]string{"-S", p.source, "-G", p.generator}, args...), v.Command(variant)} {
		fresh := *p
		fresh.build = p.TempDir()
		p.run(append(args, "-B", fresh.build)...)
		equal(p, fmt.Sprint(args), got, p.outcome(fresh.load().Plan()))
	}
}

const optionsProject = `include(CMakeDependentOption)
include(CheckSymbolExists)
include(CheckTypeSize)
include(CTest)
option(EARLY "" ${LATE})
option(LATE "" OFF)
option(A "" OFF)
option(B "" ${A})
cmake_dependent_option(DEEP "" ON A OFF)
function(offer name)
  set(${name} OFF CACHE BOOL "")
endfunction()
offer(GNU)
set(FORCED OFF CACHE BOOL "" FORCE)
add_library(features INTERFACE IMPORTED)
if(GNU)
  set_property(TARGET features PROPERTY INTERFACE_COMPILE_DEFINITIONS _GNU_SOURCE)
endif()
set(CMAKE_REQUIRED_LIBRARIES features)
check_symbol_exists(memmem string.h HAVE_MEMMEM)
check_symbol_exists(FROM_FLAGS stdio.h HAVE_FLAG)
check_type_size(long SIZEOF_LONG)
if(A)
  check_symbol_exists(puts stdio.h HAVE_PUTS)
  file(WRITE ${CMAKE_BINARY_DIR}/left "")
endif()
file(WRITE ${CMAKE_BINARY_DIR}/own.h "#if ${B}0\n#endif\n")
if(B)
  file(WRITE ${CMAKE_BINARY_DIR}/own.h "#define OWN 1\n")
endif()
set(CMAKE_REQUIRED_INCLUDES ${CMAKE_BINARY_DIR})
check_symbol_exists(OWN own.h HAVE_OWN)
file(GLOB left RELATIVE ${CMAKE_BINARY_DIR} ${CMAKE_BINARY_DIR}/lef*)
file(WRITE ${CMAKE_BINARY_DIR}/config.h "${EARLY},${LATE},${A},${B},${DEEP},${GIVEN},${HAVE_MEMMEM},${HAVE_FLAG},${SIZEOF_LONG},${HAVE_PUTS},${HAVE_OWN},${left},$ENV{TONE}\n")
add_library(lib lib.c)
add_executable(app main.c)
target_link_libraries(app PRIVATE lib)`

func TestVariantsEqualFreshConfigures(t *testing.T) {
	each(t, func(p *project) {
		own := []string{"-DA=ON", "-DLATE=ON", "-DGIVEN=1"}
		p.start(optionsProject, own...)
		v := p.variants()
		chosen := slices.DeleteFunc(v.Command(cmakeparse.Variant{}), func(arg string) bool { return !strings.HasPrefix(arg, "-D") || strings.Contains(arg, "COMPILER") })
		equal(p, "choices", chosen, []string{"-DA=ON", "-DGIVEN=1", "-DLATE=ON"})
		for _, row := range []string{"A=OFF", "GNU=ON", "CMAKE_C_FLAGS=-DFROM_FLAGS", "BUILD_SHARED_LIBS=ON"} {
			p.holdAgainstFresh(v, setting(row), append(own, "-D"+row)...)
		}
	}, ninja, makefiles)
}

func TestOptions(t *testing.T) {
	each(t, func(p *project) {
		p.needs("3.17")
		p.start(optionsProject)
		spell := func(plan *build.Plan) (text string) {
			for _, o := range plan.Options {
				text += fmt.Sprintf("%s=%t:%d ", o.Name, o.On, o.Defined[0].Line)
			}
			return text
		}
		equal(p, "own", spell(p.load().Plan()), "EARLY=false:7 LATE=false:8 A=false:9 B=false:10 GNU=false:13 ")
		equal(p, "row", spell(p.row(p.variants(), setting("A=ON"))), "EARLY=false:7 LATE=false:8 A=true:9 B=true:10 DEEP=true:11 GNU=false:13 ")
	}, ninja)
}

func TestVariantPresetsAndToolchains(t *testing.T) {
	each(t, func(p *project) {
		p.needs("3.21")
		p.write("flags.cmake", "set(CMAKE_C_FLAGS_INIT -DFROM_FLAGS)")
		p.write("windows.cmake", "set(CMAKE_C_COMPILER clang)\nset(CMAKE_C_COMPILER_TARGET x86_64-pc-windows-msvc)\nset(CMAKE_C_COMPILER_WORKS 1)")
		p.write("CMakePresets.json", `{"version": 3, "configurePresets": [
  {"name": "mine", "binaryDir": "../build", "cacheVariables": {"A": true}},
  {"name": "other", "generator": "Unix Makefiles", "toolchainFile": "flags.cmake", "environment": {"TONE": "low"}},
  {"name": "xcode", "generator": "Xcode"}]}`)
		p.start(optionsProject, "--preset", "mine", "-DGNU=ON")
		v := p.variants()
		p.holdAgainstFresh(v, cmakeparse.Variant{Toolchain: p.source + "/flags.cmake"}, "-DA=TRUE", "-DGNU=ON", "--toolchain", p.source+"/flags.cmake")
		other := p.row(v, cmakeparse.Variant{Preset: "other"})
		equal(p, "header", other.Overlay[p.build+"/config.h"], "OFF,OFF,OFF,OFF,OFF,,1,1,8,,,,low\n")
		equal(p, "environment and generator", append(other.Env, other.Cache["CMAKE_GENERATOR"]), []string{"TONE=low", makefiles})
		for cause, variant := range map[string]cmakeparse.Variant{
			`generator "Xcode"`: {Preset: "xcode"}, `no configure preset "none"`: {Preset: "none"},
			"builds PE files": {Toolchain: p.source + "/windows.cmake"}, "toolchain file": {Toolchain: "none"},
		} {
			if _, err := v.Configure(p.Context(), variant); err == nil || !strings.Contains(err.Error(), cause) {
				p.Errorf("got error %v, want one that says %q", err, cause)
			}
		}
	}, ninja)
}

func TestVariantPicksConfiguration(t *testing.T) {
	each(t, func(p *project) {
		p.start(libraryAndProgram)
		plan := p.row(p.variants(), setting("CMAKE_BUILD_TYPE=Release"))
		equal(p, "output", plan.Config+" "+filepath.Dir(plan.Products[0].Output), "Release "+p.build+"/Release")
	}, multiConfig)
}

func TestVariantsAreRecorded(t *testing.T) {
	each(t, func(p *project) {
		p.needs("3.17")
		log := filepath.Join(p.TempDir(), "log")
		p.start(fmt.Sprintf(`file(APPEND "%s" x)
file(WRITE ${CMAKE_SOURCE_DIR}/made.h "${MODE}")
if(MODE STREQUAL refuse)
  message(FATAL_ERROR "no such mode")
elseif(MODE STREQUAL hang)
  execute_process(COMMAND sleep 600)
endif()
`, log) + libraryAndProgram)
		p.make()
		ask := func() string {
			v := p.variants()
			plan := p.row(v, setting("MODE=x"))
			equal(p, "overlay", slices.Collect(maps.Keys(plan.Overlay)), []string{p.source + "/made.h"})
			equal(p, "the user's file", p.read(p.source+"/made.h"), "")
			equal(p, "history", plan.History.CompiledBy(plan.Products[0].Units[0]), build.SameCommand)
			_, err := v.Configure(p.Context(), setting("MODE=refuse"))
			if refusal, ok := errors.AsType[*cmakeparse.ConfigureError](err); !ok || !strings.Contains(refusal.Output, "no such mode") {
				p.Errorf("got %v, want CMake's refusal", err)
			}
			return p.read(log)
		}
		runs := ask()
		p.write("lib.c", "int f(void) { return 1; }\n")
		equal(p, "runs after an edit to a source", ask(), runs)

		hasty, err := cmakeparse.NewVariants(p.Context(), p.load(), time.Second)
		must(p, err)
		defer func() { must(p, hasty.Close()) }()
		_, err = hasty.Configure(p.Context(), setting("MODE=hang"))
		equal(p, "time limit", fmt.Sprint(err), "CMake did not finish within 1s")

		p.edit("add_library(more lib.c)")
		equal(p, "targets after an edit", len(p.row(p.variants(), setting("MODE=x")).Products), 3)
	}, ninja, makefiles)
}

func TestVariantsAtOnce(t *testing.T) {
	each(t, func(p *project) {
		p.start(optionsProject)
		v := p.variants()
		var rows sync.WaitGroup
		for row, want := range map[string]string{"GNU=ON": "1", "GNU=ON A=ON": "1", "GNU=ON CMAKE_C_COMPILER=gcc": "1", "A=ON": ""} {
			rows.Go(func() {
				if tree, err := v.Configure(p.Context(), setting(row)); err != nil {
					p.Error(err)
				} else {
					equal(p, row, tree.CacheValue("HAVE_MEMMEM"), want)
				}
			})
		}
		rows.Wait()
	}, ninja)
}

func TestVariantsReuseChecks(t *testing.T) {
	each(t, func(p *project) {
		p.needs("3.21")
		dir := p.TempDir()
		must(p, os.WriteFile(dir+"/cc", []byte("#!/bin/sh\necho \"$@\" >> '"+dir+"/log'\nexec cc \"$@\"\n"), 0o755))
		p.start("include(CheckFunctionExists)\ncheck_function_exists(puts HAVE_PUTS)\ninclude(CheckTypeSize)\ncheck_type_size(int INT)\n"+libraryAndProgram, "-DCMAKE_C_COMPILER="+dir+"/cc")
		v := p.variants()
		before := strings.Count(p.read(dir+"/log"), "cmTC_")
		equal(p, "result", p.row(v, setting("X=1")).Cache["HAVE_PUTS"], "1")
		equal(p, "checks run", strings.Count(p.read(dir+"/log"), "cmTC_"), before)
	}, ninja)
}

// A check runs under the policies of its caller, and the project may replace try_compile too.
func TestVariantChecksKeepTheirMeaning(t *testing.T) {
	each(t, func(p *project) {
		p.write("old.c", "#if __STDC_VERSION__ > 199901L\n#error\n#endif\nint main(void) { return 0; }\n")
		p.start(`if(OWN)
  macro(try_compile)
    _try_compile(${ARGV})
  endmacro()
endif()
set(CMAKE_C_STANDARD 99)
if(OLD AND CMAKE_VERSION VERSION_LESS 4)
  cmake_policy(SET CMP0067 OLD)
endif()
set(IS_99 stale)
try_compile(IS_99 ${CMAKE_BINARY_DIR} ${CMAKE_SOURCE_DIR}/old.c)
file(WRITE ${CMAKE_BINARY_DIR}/config.h "${IS_99}")
` + libraryAndProgram)
		v := p.variants()
		for _, row := range []string{"OLD=ON", "OWN=ON"} {
			p.holdAgainstFresh(v, setting(row), "-D"+row)
		}
	}, ninja)
}

func TestVariantsUseDownloads(t *testing.T) {
	each(t, func(p *project) {
		p.write("dep/CMakeLists.txt", "option(THEIRS \"\" ON)\nadd_library(dep INTERFACE)")
		p.start(`include(FetchContent)
FetchContent_Declare(dep URL ${CMAKE_SOURCE_DIR}/dep)
FetchContent_Declare(extra URL ${CMAKE_SOURCE_DIR}/dep)
FetchContent_MakeAvailable(dep ${MORE})
` + libraryAndProgram)
		v := p.variants()
		plan := p.row(v, setting("X=1"))
		equal(p, "has the download, but not its options", []bool{plan.Graph.Find("dep") != nil, len(plan.Options) == 0}, []bool{true, true})
		if _, err := v.Configure(p.Context(), setting("MORE=extra")); err == nil || !strings.Contains(err.Error(), "yet to download extra") {
			p.Errorf("got %v, want the name of the lacking dependency", err)
		}
	}, ninja)
}
