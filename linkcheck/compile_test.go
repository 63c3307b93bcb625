package linkcheck

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/toolchaintest"
)

// editedProject is a built project whose compiler runs are counted.
type editedProject struct {
	toolchaintest.Dir
	t *testing.T
}

// The launcher logs one word for each run on a source, and then obeys the project's file "trap", if there is one.
const countingLauncher = `#!/bin/sh
here=$(dirname "$0")
case " $* " in
*" -### "*|*" --version "*|*" -dM "*) exec "$@" ;;
*" -E "*) echo preprocess >>"$here/runs" ;;
*) echo compile >>"$here/runs"; [ ! -e "$here/trap" ] || . "$here/trap" ;;
esac
exec "$@"
`

var meterProject = map[string]string{
	"CMakeLists.txt": "add_library(meter SHARED meter.c scale.c)\nadd_executable(app main.c)\ntarget_link_libraries(app PRIVATE meter)\n",
	"meter.h":        "#pragma once\nint meter_read(void);\nint meter_scale(void);\n",
	"meter.c":        "#include \"meter.h\"\n#ifndef NO_READ\nint meter_read(void) { return 0; }\n#endif\n",
	"scale.c":        "#include \"meter.h\"\nint meter_scale(void) { return 0; }\n",
	"main.c":         "#include \"meter.h\"\nint main(void) { return meter_read() + meter_scale(); }\n",
}

// onEachGenerator configures the files, laid over meterProject, in a folder with a space and an accent.
func onEachGenerator(t *testing.T, languages string, files map[string]string, test func(p editedProject)) {
	for _, generator := range []string{"Ninja", "Unix Makefiles"} {
		t.Run(generator, func(t *testing.T) {
			t.Parallel()
			p := editedProject{toolchaintest.NewDir(t), t}
			p.Path = p.Join("mètre lab")
			all := maps.Clone(meterProject)
			maps.Copy(all, files)
			// Each project has a text of its own, since the cache is shared.
			all["meter.h"] += "typedef int " + regexp.MustCompile(`\W`).ReplaceAllString(t.Name(), "_") + ";\n"
			all["CMakeLists.txt"] = "cmake_minimum_required(VERSION 3.17)\nproject(p " + languages + ")\n" + all["CMakeLists.txt"]
			for name, text := range all {
				p.Write("src/"+name, text)
			}
			launcher := p.Write("launch", countingLauncher)
			if err := os.Chmod(launcher, 0o700); err != nil {
				t.Fatal(err)
			}
			p.Run("cmake", "-G", generator, "-S", "src", "-B", "build", "-DCMAKE_C_COMPILER_LAUNCHER="+launcher, "-DCMAKE_CXX_COMPILER_LAUNCHER="+launcher)
			test(p)
		})
	}
}

// build also has linkgraph see the tree, as a hook or an editor would have.
func (p editedProject) build() {
	p.t.Helper()
	p.Run("cmake", "--build", "build")
	p.expect(CompileOptions{}, "ok", "")
}

func (p editedProject) edit(name, old, text string) {
	p.t.Helper()
	before := string(p.Read("src/" + name))
	if !strings.Contains(before, old) {
		p.t.Fatalf("%s lacks %q", name, old)
	}
	time.Sleep(cache.Tick)
	p.Write("src/"+name, strings.Replace(before, old, text, 1))
}

func (p editedProject) files() map[string]string {
	states := map[string]string{}
	for _, dir := range []string{"src", "build"} {
		_ = filepath.Walk(p.Join(dir), func(path string, info fs.FileInfo, _ error) error {
			states[path] = cache.Stamp(info)
			return nil
		})
	}
	return states
}

// expect checks the project, which must stay untouched. outcome is "ok", or the rules of the errors, or else why app is
// unknown. runs is "1 preprocess, 2 compile" or the like, and "?" for any.
func (p editedProject) expect(options CompileOptions, outcome, runs string) {
	p.t.Helper()
	os.Remove(p.Join("runs"))
	before := p.files()
	checker, err := Open(p.t.Context(), Project{Dir: p.Join("src"), BuildDir: p.Join("build")}, Options{Compile: options})
	if err != nil {
		p.t.Fatal(err)
	}
	defer checker.Close()
	report, err := checker.Check(p.t.Context())
	if err != nil {
		p.t.Fatal(err)
	}
	var got []string
	for _, found := range report.Findings {
		if found.Severity == finding.Error {
			got = append(got, found.Rule)
		}
	}
	if app := report.Targets[slices.IndexFunc(report.Targets, func(v Verdict) bool { return v.Name == "app" })]; len(got) == 0 {
		got = []string{cmp.Or(app.Reason, string(app.Link))}
	}
	if !strings.HasPrefix(strings.Join(got, " "), outcome) {
		p.t.Errorf("the outcome is %q, want %q", got, outcome)
	}
	log, _ := os.ReadFile(p.Join("runs"))
	var counts []string
	for _, kind := range []string{"preprocess", "compile"} {
		if n := strings.Count(string(log), kind); n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", kind))
		}
	}
	if got := strings.Join(counts, ", "); got != runs && runs != "?" {
		p.t.Errorf("the compiler's runs are %q, want %q", got, runs)
	}
	if !maps.Equal(before, p.files()) {
		p.t.Error("the check changed the project or its tree")
	}
}

// builds holds the last expectation against the real build.
func (p editedProject) builds(want bool) {
	p.t.Helper()
	if output, ok := p.Try("cmake", "--build", "build"); ok != want {
		p.t.Errorf("the real build's success is %t:\n%s", ok, output)
	}
}

var byDefault CompileOptions

func TestOnlyNewTextIsCompiled(t *testing.T) {
	onEachGenerator(t, "C", nil, func(p editedProject) {
		p.build()
		p.edit("meter.h", "", "")
		p.expect(byDefault, "ok", "")
		p.edit("meter.h", "int meter_read(void);", "// Reads\n// the meter.\nint meter_read(void); /* at once */")
		p.expect(byDefault, "ok", "")
		p.edit("meter.h", "meter_read(void)", "meter_read(/* nothing */ void)")
		p.expect(byDefault, "ok", "6 preprocess")
		p.edit("meter.h", "// Reads", "\n// Gives")
		p.expect(byDefault, "ok", "3 preprocess")

		p.edit("meter.c", "meter_read", "meter_get")
		p.expect(CompileOptions{Mode: CompileNever}, "meter.c changed after the last compile", "")
		p.expect(byDefault, "undefined-symbol", "1 preprocess, 1 compile")
		p.expect(byDefault, "undefined-symbol", "")
		p.expect(CompileOptions{Mode: CompileNever}, "undefined-symbol", "")
		p.edit("meter.c", "meter_get", "meter_read")
		p.expect(byDefault, "ok", "")
		p.edit("meter.c", "meter_read", "meter_get")
		p.expect(byDefault, "undefined-symbol", "")
		p.builds(false)
	})
}

func TestNewFlags(t *testing.T) {
	onEachGenerator(t, "C", map[string]string{"other/unused.h": "", "first/meter.h": "", "scale.c": "#include <meter.h>\nint meter_scale(void) { return 0; }\n",
		"CMakeLists.txt": "include_directories(.)\n" + meterProject["CMakeLists.txt"]}, func(p editedProject) {
		p.build()
		p.edit("CMakeLists.txt", "add_exe", "target_compile_definitions(meter PUBLIC UNSEEN=1)\ntarget_include_directories(meter PUBLIC other)\nadd_exe")
		p.expect(byDefault, "ok", "")
		// The old command is remembered, though the build files no longer have it.
		p.Run("cmake", "build")
		p.expect(byDefault, "ok", "")
		p.edit("CMakeLists.txt", "UNSEEN=1", "NO_READ")
		p.expect(byDefault, "undefined-symbol", "2 preprocess, 1 compile")
		p.edit("CMakeLists.txt", "NO_READ", "UNSEEN")
		p.Write("src/first/meter.h", "#define meter_scale scale\n")
		p.edit("CMakeLists.txt", "PUBLIC other", "BEFORE PUBLIC first")
		p.expect(byDefault, "undefined-symbol", "?")
		p.builds(false)
	})
}

func TestMacroInABranchThatIsNeverTaken(t *testing.T) {
	header := meterProject["meter.h"] + "#if defined(MINIMAL) && !defined(NO_READ)\n#define NO_READ\n#endif\n"
	onEachGenerator(t, "C", map[string]string{"meter.h": header}, func(p editedProject) {
		p.build()
		p.edit("CMakeLists.txt", "add_exe", "target_compile_definitions(meter PUBLIC NO_READ)\nadd_exe")
		p.expect(byDefault, "undefined-symbol", "2 preprocess, 1 compile")
		p.builds(false)
	})
	// The compiler itself defines this one.
	source := "#ifdef linux\n#ifndef NO_SCALE\nint meter_scale(void) { return 0; }\n#endif\n#endif\n"
	onEachGenerator(t, "C", map[string]string{"scale.c": source}, func(p editedProject) {
		p.build()
		p.edit("CMakeLists.txt", "add_exe", "target_compile_definitions(meter PUBLIC NO_SCALE)\nadd_exe")
		p.expect(byDefault, "undefined-symbol", "?")
	})
}

func TestPastedMacro(t *testing.T) {
	source := "#define IF(x) KEEP_##x\n#define CAT(a, b) CAT2(a, b)\n#define CAT2(a, b) a##b\nint CAT(meter_, IF(NAME))(void) { return 0; }\n"
	onEachGenerator(t, "C", map[string]string{"scale.c": source, "CMakeLists.txt": "add_compile_definitions(KEEP_NAME=scale)\n" + meterProject["CMakeLists.txt"]}, func(p editedProject) {
		p.build()
		p.edit("CMakeLists.txt", "=scale", "=size")
		p.expect(byDefault, "undefined-symbol", "?")
		p.builds(false)
	})
}

func TestHeaderThatHidesAnother(t *testing.T) {
	onEachGenerator(t, "C", map[string]string{"first/.keep": "", "scale.c": "#include <meter.h>\nint meter_scale(void) { return 0; }\n",
		"CMakeLists.txt": "include_directories(first .)\n" + meterProject["CMakeLists.txt"]}, func(p editedProject) {
		p.build()
		p.edit("scale.c", "return 0", "return 1 - 1")
		p.expect(byDefault, "ok", "1 preprocess, 1 compile")
		p.Write("src/first/meter.h", "#define meter_scale scale\n")
		p.expect(byDefault, "undefined-symbol", "1 preprocess, 1 compile")
		p.builds(false)
	})
}

func TestWhichMissingObjectsAreCompiled(t *testing.T) {
	listfile := meterProject["CMakeLists.txt"] + "add_executable(spare EXCLUDE_FROM_ALL spare.c)\n"
	onEachGenerator(t, "C", map[string]string{"CMakeLists.txt": listfile, "spare.c": "int gone(void);\nint main(void) { return gone(); }\n", "twin.c": "int meter_scale(void) { return 2; }\n"}, func(p editedProject) {
		p.expect(byDefault, "not compiled yet", "")
		p.build()
		p.edit("CMakeLists.txt", "scale.c", "scale.c twin.c")
		p.expect(byDefault, "duplicate-symbol", "1 preprocess, 1 compile")
		p.edit("CMakeLists.txt", " twin.c)", ")\nadd_subdirectory(tool)")
		p.Write("src/tool/CMakeLists.txt", "add_executable(tool ../twin.c)\n")
		p.expect(byDefault, "undefined-symbol", "?")
		p.edit("CMakeLists.txt", "add_subdirectory(tool)", "")
		p.expect(byDefault, "ok", "")
		p.expect(CompileOptions{Mode: CompileAll}, "undefined-symbol", "1 preprocess, 1 compile")
		p.expect(byDefault, "undefined-symbol", "")
	})
}

func TestConfiguredHeader(t *testing.T) {
	listfile := "set(NO_READ OFF)\nset(UNSEEN OFF)\nconfigure_file(config.h.in config.h)\ninclude_directories(${PROJECT_BINARY_DIR})\n" + meterProject["CMakeLists.txt"]
	files := map[string]string{"CMakeLists.txt": listfile, "config.h.in": "#cmakedefine NO_READ\n#cmakedefine UNSEEN\n", "meter.h": "#include <config.h>\n" + meterProject["meter.h"]}
	onEachGenerator(t, "C", files, func(p editedProject) {
		p.build()
		p.edit("CMakeLists.txt", "UNSEEN OFF", "UNSEEN ON")
		p.expect(byDefault, "ok", "")
		p.edit("config.h.in", "#cmakedefine NO_READ", "#define SPARE 1\n#cmakedefine NO_READ")
		p.expect(byDefault, "ok", "")
		p.edit("CMakeLists.txt", "NO_READ OFF", "NO_READ ON")
		p.expect(byDefault, "undefined-symbol", "2 preprocess, 1 compile")
		p.builds(false)
	})
}

func TestUnityBuild(t *testing.T) {
	files := map[string]string{"CMakeLists.txt": "set(CMAKE_UNITY_BUILD ON)\n" + meterProject["CMakeLists.txt"]}
	onEachGenerator(t, "C", files, func(p editedProject) {
		p.build()
		p.edit("scale.c", "\n", "\n#if 0\n#endif\n")
		p.expect(byDefault, "ok", "2 preprocess")
		p.edit("CMakeLists.txt", " scale.c", "")
		p.expect(byDefault, "unlisted-source", "?")
		p.builds(false)
	})
}

func TestPrecompiledHeader(t *testing.T) {
	files := map[string]string{
		"CMakeLists.txt": meterProject["CMakeLists.txt"] + "target_precompile_headers(app PRIVATE names.h)\n",
		"names.h":        "#define READ meter_read\n", "main.c": "#include \"meter.h\"\nint READ(void);\nint main(void) { return READ(); }\n",
	}
	onEachGenerator(t, "C", files, func(p editedProject) {
		p.build()
		p.edit("main.c", "return", "return 0 +")
		p.expect(byDefault, "ok", "1 preprocess, 1 compile")
		p.Run("cmake", "--build", "build")
		p.edit("names.h", "meter_read", "meter_get")
		p.expect(CompileOptions{Mode: CompileNever}, "names.h changed", "")
		p.expect(byDefault, "undefined-symbol", "?")
		p.builds(false)
	})
}

func TestAssembly(t *testing.T) {
	const stack = ".section .note.GNU-stack,\"\",%progbits\n"
	files := map[string]string{
		"CMakeLists.txt": "include_directories(.)\nadd_executable(app main.c one.S two.s)\n",
		"main.c":         "extern int one, two;\nint main(void) { return one + two; }\n",
		"one.S":          ".data\n.include \"one.inc\"\n" + stack, "one.inc": ".globl one\none: .long 0\n", "two.s": ".data\n.globl two\ntwo: .long 0\n" + stack,
	}
	onEachGenerator(t, "C ASM", files, func(p editedProject) {
		p.build()
		p.edit("one.S", ".data", ".data\n.long 1")
		p.edit("two.s", ".data", ".data\n.long 1")
		p.expect(byDefault, "ok", "")
		// The preprocessed text is the same, and the object is not.
		p.edit("one.inc", ".globl one", "")
		p.expect(byDefault, "undefined-symbol", "")
		p.edit("one.inc", "one:", ".globl one\none:")
		p.edit("two.s", ".globl two", "")
		p.expect(byDefault, "undefined-symbol", "")
		p.builds(false)
	})
}

func TestOptionsThatWriteFiles(t *testing.T) {
	listfile := "add_compile_options(-g -gsplit-dwarf --coverage -save-temps -fstack-usage -fdump-tree-original -Wa,-al=listing.txt -Wp,-MD,own.d)\nadd_link_options(--coverage)\n"
	onEachGenerator(t, "C", map[string]string{"CMakeLists.txt": listfile + meterProject["CMakeLists.txt"]}, func(p editedProject) {
		p.expect(CompileOptions{Mode: CompileAll}, "ok", "3 preprocess, 3 compile")
	})
}

func TestSourcesThatWait(t *testing.T) {
	listfile := meterProject["CMakeLists.txt"] + "add_executable(other other.c)\ninclude_directories(${PROJECT_BINARY_DIR})\n"
	onEachGenerator(t, "C CXX", map[string]string{"CMakeLists.txt": listfile, "other.c": "int main(void) { return 0; }\n", "part.cpp": "export module part;\n"}, func(p editedProject) {
		p.build()
		p.edit("CMakeLists.txt", "other.c)", "other.c)\nadd_custom_command(OUTPUT made.c made.h COMMAND touch made.c made.h)\ntarget_sources(meter PRIVATE made.c)")
		p.expect(byDefault, p.Join("build/made.c")+" waits on a custom command", "")
		p.edit("CMakeLists.txt", "PRIVATE made.c", "PRIVATE made.h")
		p.edit("scale.c", "\n", "\n#include <made.h>\n")
		p.expect(byDefault, "scale.c waits on a custom command for made.h", "?")
		// What does not depend on it is still judged.
		p.edit("other.c", "main", "start")
		p.expect(byDefault, "undefined-symbol", "?")
		p.edit("other.c", "start", "main")
		p.builds(true)
		p.edit("CMakeLists.txt", "PRIVATE made.h", "PRIVATE made.h part.cpp")
		p.expect(byDefault, "part.cpp could not be compiled: it uses C++ modules", "?")
	})
}

func TestBudget(t *testing.T) {
	onEachGenerator(t, "C", nil, func(p editedProject) {
		p.build()
		// The compile of scale.c hangs in a grandchild, until the budget ends it.
		p.Write("trap", `case "$*" in *scale.c*) sh -c 'echo $$ >"$0/pid"; exec sleep 600' "$here" ;; esac`)
		p.edit("meter.c", "return 0", "return 2 - 2")
		p.edit("scale.c", "return 0", "return 3 - 3")
		p.expect(CompileOptions{Budget: 5 * time.Second, Jobs: 2}, "the compile budget ran out", "2 preprocess, 2 compile")
		status, _ := os.ReadFile("/proc/" + strings.TrimSpace(string(p.Read("pid"))) + "/stat")
		if len(status) > 0 && !strings.Contains(string(status), ") Z ") {
			p.t.Errorf("a compiler outlived the budget: %s", status)
		}
		// A fault of the machine is no finding, and is not remembered.
		p.Write("trap", `echo 'scale.c:1:1: fatal error: error writing to /tmp/x.s: No space left on device' >&2; exit 1`)
		p.expect(byDefault, "scale.c could not be compiled", "1 compile")
		os.Remove(p.Join("trap"))
		p.expect(byDefault, "ok", "1 compile")
	})
}

func TestCommentThatMovesALineNumber(t *testing.T) {
	header := "#define CAT2(a, b) a##b\n#define CAT(a, b) CAT2(a, b)\n#define HERE(name) CAT(name, __LINE__)\n#define SCALE HERE(scale)\n"
	files := map[string]string{"meter.h": header, "scale.c": "#include \"meter.h\"\nint SCALE(void) { return 0; }\n", "main.c": "int scale2(void);\nint main(void) { return scale2(); }\n"}
	onEachGenerator(t, "C", files, func(p editedProject) {
		p.build()
		p.edit("meter.h", "#define HERE", "// Names by line.\n#define HERE")
		p.expect(byDefault, "ok", "")
		p.edit("scale.c", "int SCALE", "// Scales.\nint SCALE")
		p.expect(byDefault, "undefined-symbol", "2 preprocess, 1 compile")
		p.builds(false)
	})
}

func TestRemovedDefinitionIsNotSoughtElsewhere(t *testing.T) {
	onEachGenerator(t, "C", map[string]string{"windows/scale.c": meterProject["scale.c"]}, func(p editedProject) {
		p.build()
		p.edit("scale.c", "meter_scale", "meter_size")
		p.expect(byDefault, "undefined-symbol", "?")
	})
}

func TestForcedIncludeOnTheSearchPath(t *testing.T) {
	listfile := "add_compile_options(\"SHELL:-include stddef.h\" \"SHELL:-include names.h\")\ninclude_directories(first)\n"
	files := map[string]string{"CMakeLists.txt": listfile + meterProject["CMakeLists.txt"], "first/names.h": "", "second/names.h": "#define NO_READ\n"}
	onEachGenerator(t, "C", files, func(p editedProject) {
		p.build()
		p.edit("main.c", "return", "return 0 +")
		p.expect(byDefault, "ok", "1 preprocess, 1 compile")
		p.edit("CMakeLists.txt", "(first)", "(second)")
		p.expect(byDefault, "undefined-symbol", "?")
		p.builds(false)
	})
}

// Each edit leaves the preprocessed text as it was, and stops the compiler all the same.
func TestErrorsThatLeaveNoText(t *testing.T) {
	const source = "#include \"meter.h\"\nint meter_scale(void) {\n  int n = 0;\n  if (n)\n    n++;\n  n--;\n" +
		"  switch (n) {\n  case 0: n++; /* falls through */\n  case 1: n++;\n  }\n  return n;\n}\n"
	for name, test := range map[string]struct{ options, old, text string }{
		"warning directive": {"-Werror", "int meter", "#warning old\nint meter"},
		"redefinition":      {"-Werror", "int meter", "#define SPARE 1\n#define SPARE 2\nint meter"},
		"nested comment":    {"-Wall -Werror", "int meter", "/* /* */\nint meter"},
		"indent":            {"-Wall -Werror", "  n--", "    n--"},
		"fall through":      {"-Werror=implicit-fallthrough", "falls through", "next"},
		"line comment":      {"-std=c90", "int meter", "// Scales.\nint meter"},
		"malformed macro":   {"", "int meter", "#define SPARE(a, b\nint meter"},
	} {
		t.Run(name, func(t *testing.T) {
			listfile := "add_compile_options(" + test.options + ")\n" + meterProject["CMakeLists.txt"]
			onEachGenerator(t, "C", map[string]string{"CMakeLists.txt": listfile, "scale.c": source}, func(p editedProject) {
				p.build()
				p.edit("scale.c", "int meter", "/* Harmless. */\nint meter")
				p.Write("trap", "exit 1")
				p.expect(byDefault, "ok", "?")
				os.Remove(p.Join("trap"))
				p.edit("scale.c", test.old, test.text)
				p.expect(byDefault, "compile-error", "?")
				p.builds(false)
			})
		})
	}
}

func TestEditThatKeepsAnOlderTime(t *testing.T) {
	onEachGenerator(t, "C", map[string]string{"older.c": "int meter_size(void) { return 0; }\n"}, func(p editedProject) {
		p.build()
		time.Sleep(cache.Tick)
		p.Run("mv", "src/older.c", "src/scale.c")
		p.expect(byDefault, "ok", "") // the build does not notice either
		p.edit("scale.c", "", "")
		p.expect(byDefault, "undefined-symbol", "?")
		p.builds(false)
	})
}

func TestNewHeaderForATouchedSource(t *testing.T) {
	for name, include := range map[string]string{
		"meter.h": "#include <meter.h>\n",
		"extra.h": "#if __has_include(<extra.h>)\n#include <extra.h>\n#endif\n",
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{
				"CMakeLists.txt": "include_directories(first .)\n" + meterProject["CMakeLists.txt"],
				"first/.keep":    "", "scale.c": include + "int meter_scale(void) { return 0; }\n",
			}
			onEachGenerator(t, "C", files, func(p editedProject) {
				p.build()
				p.edit("scale.c", "", "")
				p.Write("src/first/"+name, "#define meter_scale scale\n")
				p.expect(byDefault, "undefined-symbol", "?")
				p.builds(false)
			})
		})
	}
}

func TestHeaderThatACustomTargetCopies(t *testing.T) {
	listfile := meterProject["CMakeLists.txt"] + "add_custom_target(copy COMMAND cp ${PROJECT_SOURCE_DIR}/in.h out.h)\n" +
		"add_dependencies(meter copy)\ntarget_include_directories(meter PRIVATE ${PROJECT_BINARY_DIR})\n"
	files := map[string]string{"CMakeLists.txt": listfile, "in.h": "", "scale.c": "#include <out.h>\n" + meterProject["scale.c"]}
	onEachGenerator(t, "C", files, func(p editedProject) {
		const waits = "in.h changed after the last compile, and a custom command will make out.h again"
		p.build()
		p.edit("in.h", "", "#define SCALE 0\n")
		p.expect(byDefault, waits, "")
		p.edit("scale.c", "return 0", "return SCALE")
		p.expect(byDefault, waits, "")
		p.builds(true)
		p.expect(byDefault, "ok", "")
	})
}

func TestIncludeThatLeavesALinkedFolder(t *testing.T) {
	files := map[string]string{"far/away/inner.h": "#include \"../outer.h\"\n", "far/outer.h": ""}
	onEachGenerator(t, "C", files, func(p editedProject) {
		p.Run("ln", "-s", "far/away", "src/near")
		p.build()
		p.edit("meter.c", "", "#include \"near/inner.h\"\nint spare;\n")
		p.expect(byDefault, "ok", "1 preprocess, 1 compile")
		p.edit("far/outer.h", "", "#define NO_READ\n")
		p.expect(byDefault, "undefined-symbol", "1 preprocess, 1 compile")
		p.builds(false)
	})
}

func TestDeletedFiles(t *testing.T) {
	onEachGenerator(t, "C", nil, func(p editedProject) {
		p.build()
		p.Run("mv", "src/scale.c", ".")
		p.expect(byDefault, "scale.c is missing", "")
		p.Run("mv", "scale.c", "src")
		p.Run("rm", "src/meter.h")
		p.expect(byDefault, "compile-error", "?")
		p.builds(false)
	})
}
