package skim

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"linkgraph/graph/build"
	"linkgraph/testdata/tooltest"
)

var (
	linux   = System{Name: "Linux", Compiler: "GNU", Variables: []string{"UNIX=1"}}
	windows = System{Name: "Windows", Compiler: "MSVC", Variables: []string{"WIN32=1", "MSVC=1"}}
)

func compare(ctx context.Context, text string, cache map[string]string) *Difference {
	files := map[string]string{
		"/src/CMakeLists.txt": text, "/src/sub/CMakeLists.txt": "add_library(inner SHARED i.c)\nset(FROM_SUB x PARENT_SCOPE)",
		"/src/cmake/Extra.cmake": "set(FROM_MODULE x)", "/src/c.in": "// c\n#cmakedefine WIN32\n#cmakedefine HAVE_X 1\n#define OS @CMAKE_SYSTEM_NAME@\n",
	}
	read := func(path string) (string, error) {
		if text, ok := files[path]; ok {
			return text, nil
		}
		return "", fs.ErrNotExist
	}
	return NewReader(ctx, &build.Plan{SourceDir: "/src", BuildDir: "/build", Cache: cache}, read, linux).Compare(ctx, windows)
}

// Each script leaves its result in out.
func TestValuesAreCMakes(t *testing.T) {
	tooltest.Need(t, "cmake")
	scripts := []string{
		`set(a x) set(x_y 1 2) set(out "${${a}_y}-z" [[${a}]] "\${a}")`,
		`set(out a b c b) list(REMOVE_ITEM out b) list(PREPEND out p) list(TRANSFORM out PREPEND d/) list(FILTER out EXCLUDE REGEX "c$")`,
		`set(l a b) list(LENGTH l n) list(FIND l b at) list(GET l 0 first) set(out ${n} ${at} ${first})`,
		`string(TOUPPER ab out) string(APPEND out " -x") string(REPLACE " " ";" out "${out}")`,
		`set(l a b) string(REPLACE ";" " " out "${l}") string(APPEND out ";" c)`,
		`string(REGEX REPLACE "^(.)(.*)\\.c$" "\\2\\1" a name.c) string(REGEX MATCH "[0-9]+" b v12x) string(FIND abc c at) set(out ${a} ${b} ${at})`,
		`get_filename_component(a /x/y.tar.gz NAME_WE) get_filename_component(b /x/y.c DIRECTORY) set(out ${a} ${b})`,
		`foreach(i RANGE 1 9 2) if(i EQUAL 3) continue() elseif(i GREATER 5) break() endif() list(APPEND out ${i}) endforeach()`,
		`set(l a b) foreach(i IN LISTS l ITEMS c) list(APPEND out ${i}) endforeach() list(APPEND out "<${i}>")`,
		`set(out a) while(NOT out STREQUAL aaa) string(APPEND out a) endwhile()`,
		`function(f a) set(out ${a} ${ARGC} ${ARGN} PARENT_SCOPE) set(a lost) return() set(out no PARENT_SCOPE) endfunction() F(1 "2;3") list(APPEND out ${a})`,
		`macro(m a) set(out ${a} ${ARGV1}) endmacro() set(a kept) m(1 2) list(APPEND out ${a})`,
		`cmake_parse_arguments(P "A;B" NAME "SRCS;DEPS" x B NAME n SRCS 1 2) set(out ${P_A} ${P_B} ${P_NAME} ${P_SRCS} ${P_DEPS} ${P_UNPARSED_ARGUMENTS})`,
	}
	for _, test := range []string{
		"on", "NOT on", "off", "missing", `"word"`, "word", "2", "ON OR OFF AND OFF", "ON OR (OFF AND OFF)", "NOT (on AND (off OR missing)) # )\n", "${missing}",
		`word STREQUAL "text"`, `"word" STREQUAL text`, `word MATCHES "^te(x)" AND CMAKE_MATCH_1 STREQUAL x`, "NOT word MATCHES z", "DEFINED off", "DEFINED missing",
		"1.10 VERSION_GREATER_EQUAL 1.9", "3 LESS 10", "word LESS 1", "b IN_LIST items", "word IN_LIST items", "lost", "${word}",
	} {
		scripts = append(scripts, "set(on YES) set(off 0) set(word text) set(items a b) set(lost x-NOTFOUND) if("+test+") set(out then) else() set(out else) endif()")
	}
	breaks := strings.NewReplacer(") set(", ")\nset(")
	for _, command := range strings.Fields("list string if elseif else endif continue break foreach endforeach while endwhile return endfunction endmacro F m get_filename_component") {
		for i := range scripts {
			scripts[i] = breaks.Replace(strings.ReplaceAll(scripts[i], ") "+command+"(", ")\n"+command+"("))
		}
	}
	all := "cmake_minimum_required(VERSION 3.16)\n"
	for _, script := range scripts {
		all += "function(case)\n" + script + "\nmessage(\"${out}\")\nendfunction()\ncase()\n"
	}
	path := filepath.Join(t.TempDir(), "all.cmake")
	if err := os.WriteFile(path, []byte(all), 0o644); err != nil {
		t.Fatal(err)
	}
	said, err := exec.CommandContext(t.Context(), "cmake", "-P", path).CombinedOutput()
	want := strings.Split(string(said), "\n")
	if err != nil || len(want) != len(scripts)+1 {
		t.Fatalf("%v\n%s", err, said)
	}
	for i, script := range scripts {
		got := compare(t.Context(), script+"\nset_property(TARGET t PROPERTY OUT \"${out}\")", nil).there.target("t").get("OUT")
		if got.String() != want[i] || !got.known() {
			t.Errorf("got %v, and CMake %s, from\n%s", got, want[i], script)
		}
	}
}

func TestWhetherAnItemIsThere(t *testing.T) {
	const link = "\ntarget_link_libraries(t x)\n"
	cache := map[string]string{"HAVE_X": "1", "WITH_X": "ON"}
	for text, want := range map[string]truth{
		link:                                      yes,
		"if(UNIX)" + link + "endif()":             no,
		"if(WIN32)" + link + "endif()":            yes,
		"if(WIN32)\nreturn()\nendif()" + link:     no,
		"\ufeffIF(UNIX)\r" + link + "ENDIF()\r\n": no,

		"check_symbol_exists(f f.h HAVE_X)\nif(HAVE_X)" + link + "endif()":                       maybe,
		"check_symbol_exists(f f.h HAVE_X)\nif(HAVE_X AND UNIX)" + link + "endif()":              no,
		"check_symbol_exists(f f.h HAVE_X)\nif(NOT HAVE_X)\nreturn()\nendif()" + link:            maybe,
		"find_package(Z)\nif(Z_FOUND)" + link + "endif()":                                        maybe,
		"execute_process(COMMAND a OUTPUT_VARIABLE said)\nif(said)" + link + "endif()":           maybe,
		"option(WITH_X \"\" OFF)\nif(WITH_X)" + link + "endif()":                                 yes,
		"if(UNIX)\nset(d ON)\nendif()\noption(WITH_X \"\" ${d})\nif(WITH_X)" + link + "endif()":  no,
		"cmake_dependent_option(WITH_X \"\" ON \"NOT MSVC\" OFF)\nif(WITH_X)" + link + "endif()": no,

		"target_link_libraries(t $<$<PLATFORM_ID:Linux>:y;x>)":                                          no,
		"target_link_libraries(t $<$<C_COMPILER_ID:MSVC>:x>)":                                           yes,
		"find_package(Z)\ntarget_link_libraries(t $<$<NOT:$<BOOL:${Z_FOUND}>>:x>)":                      maybe,
		"if(WIN32)\nother(name)\ntarget_link_libraries(${name} x)\nendif()":                             maybe,
		"add_subdirectory(sub)\ntarget_link_libraries(t ${FROM_SUB})":                                   yes,
		"list(APPEND CMAKE_MODULE_PATH cmake)\ninclude(Extra)\ntarget_link_libraries(t ${FROM_MODULE})": yes,
	} {
		if got := compare(t.Context(), text, cache).Own("t", Libraries).There["x"]; got != want {
			t.Errorf("x is linked on Windows: %d, want %d, in\n%s", got, want, text)
		}
	}
}

func TestConfiguredHeader(t *testing.T) {
	d := compare(t.Context(), "check_include_file(x.h HAVE_X)\nconfigure_file(c.in c.h)", map[string]string{"HAVE_X": "1"})
	got := d.Configured("/build/c.h", "// c\n/* #undef WIN32 */\n#define HAVE_X 1\n#define OS Linux\n")
	if want := "// c\n#define WIN32\n\n#define OS Windows\n"; got != want || fmt.Sprint(d.UnknownMacros()) != "[HAVE_X]" {
		t.Errorf("got %q with %q unknown, want %q", got, d.UnknownMacros(), want)
	}
}

func TestObstacles(t *testing.T) {
	for text, want := range map[string]string{
		"if(MSVC)\nmessage(FATAL_ERROR no)\nendif()":                          "the project refuses it at CMakeLists.txt:2",
		"if(MSVC AND NOT Z_FOUND)\nmessage(FATAL_ERROR no)\nendif()":          "",
		"function(f)\nf()\nendfunction()\nif(WIN32)\nf()\nendif()":            "too many steps",
		"while(WIN32)\nset(a \"${a}${a}x\")\nlist(APPEND b ${a})\nendwhile()": "too many steps",
	} {
		if got := compare(t.Context(), text, nil).Obstacle(); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("got %q, want %q, from\n%s", got, want, text)
		}
	}
}

func FuzzCompare(f *testing.F) {
	f.Add("function(f a)\nif((${a} OR X_FOUND) AND NOT b IN_LIST c)\nreturn()\nelse()\nset(${a} \"${ARGN}\" PARENT_SCOPE)\nendif()\nendfunction()\nf(a b)")
	f.Add("add_library(t a.c)\nforeach(i RANGE 3)\nlist(GET l 0 x)\nstring(REGEX REPLACE a b c d)\ntarget_link_libraries(t PUBLIC t $<1:x>)\nendforeach()")
	f.Add("cmake_parse_arguments(PARSE_ARGV 0 P a b c)\nset_property(TARGET t APPEND PROPERTY A b)\nfile(GLOB a RELATIVE b)\nconfigure_file(c.in c)\nadd_library()")
	f.Fuzz(func(t *testing.T, text string) {
		d := compare(t.Context(), text, nil)
		d.WithInherited("t", Definitions).Gained()
		d.Configured("/build/c", text)
	})
}
