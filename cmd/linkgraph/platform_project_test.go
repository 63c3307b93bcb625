package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// portableProject is a random C project that is meant to build everywhere, and has some of the usual slips.
type portableProject struct {
	random *rand.Rand
	files  map[string]string
	// linked names the programs and shared libraries.
	linked []string
	// unseen is set if some call is compiled only on other platforms, so that no Linux object shows it.
	unseen bool
}

func (p *portableProject) pick(choices ...string) string { return choices[p.random.IntN(len(choices))] }
func (p *portableProject) chance(percent int) bool       { return p.random.IntN(100) < percent }

func (p *portableProject) add(file, format string, args ...string) {
	for i, arg := range args {
		format = strings.ReplaceAll(format, fmt.Sprint("%", i+1), arg)
	}
	p.files[file] += format + "\n"
}

func (p *portableProject) cmake(format string, args ...string) {
	p.add("CMakeLists.txt", format, args...)
}

// Tests of the platform that hold on Linux, and that do not.
var (
	trueHere  = []string{"UNIX", "NOT WIN32", "NOT APPLE", "NOT MSVC", "UNIX AND NOT APPLE", "NOT (APPLE OR MSVC)", `CMAKE_SYSTEM_NAME STREQUAL "Linux"`, "ON_ELF", `os MATCHES "linux|windows"`}
	falseHere = []string{"WIN32", "APPLE", "MSVC", "WIN32 OR APPLE", `NOT CMAKE_SYSTEM_NAME MATCHES "Linux|BSD"`, "NOT ON_ELF", `os STREQUAL "darwin"`}
)

// guarded gives a target an item under some test of the platform, in one of the ways that projects do.
func (p *portableProject) guarded(command, target, scope, item string) {
	test := p.pick(trueHere...)
	switch p.random.IntN(5) {
	case 0:
		p.cmake("set(items)\nif(%1)\n  list(APPEND items %2)\nendif()\n%3(%4 %5 ${items})", test, item, command, target, scope)
	case 1:
		test = p.pick("$<PLATFORM_ID:Linux>", "$<NOT:$<PLATFORM_ID:Darwin>>", "$<BOOL:${UNIX}>", "$<PLATFORM_ID:Linux,Windows>")
		p.cmake("%1(%2 %3 $<%4:%5>)", command, target, scope, test, item)
	case 2:
		p.cmake("function(adjust target)\n  if(%1)\n    return()\n  endif()\n  %2(${target} ${ARGN})\nendfunction()\nadjust(%3 %4 %5)", p.pick(falseHere...), command, target, scope, item)
	default:
		p.cmake("if(%1)\n  %2(%3 %4 %5)\nendif()", test, command, target, scope, item)
	}
}

func newPortableProject(seed uint64) *portableProject {
	p := &portableProject{random: rand.New(rand.NewPCG(seed, 18)), files: map[string]string{}}
	p.cmake(`cmake_minimum_required(VERSION 3.18)
project(random C)
include(GenerateExportHeader)
include(CheckLinkerFlag)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include_directories(${CMAKE_CURRENT_BINARY_DIR})
string(TOLOWER ${CMAKE_SYSTEM_NAME} os)
if(UNIX AND NOT APPLE)
  set(ON_ELF TRUE)
endif()`)
	var libraries []string
	for i := range 2 + p.random.IntN(3) {
		libraries = append(libraries, fmt.Sprint("l", i))
	}
	kinds := map[string]string{}
	for i, name := range libraries {
		kinds[name] = p.pick("SHARED", "SHARED", "SHARED", "STATIC")
		p.cmake("add_library(%1 %2 %1_f.c %1_g.c)", name, kinds[name])
		p.declare(name, kinds[name] == "SHARED")
		// On a Linux host, WINDOWS_EXPORT_ALL_SYMBOLS overlooks variables that start as zero.
		p.add(name+"_g.c", "#include \"%1.h\"\nint %1_v = 1;\nconst int %1_c = 2;\nint %1_g(void) { return 0; }", name)
		used := slices.DeleteFunc(slices.Clone(libraries[:i]), func(string) bool { return p.chance(40) })
		p.link(name, used)
		if later := libraries[i+1:]; len(later) > 0 && p.chance(6) {
			used = append(used, p.pick(later...))
		}
		p.define(name+"_f.c", name+"_f", append([]string{name}, used...), "")
		if kinds[name] == "SHARED" {
			p.linked = append(p.linked, name)
		}
	}
	// The program links everything, in an order that lets Linux find what the libraries leave undefined.
	slices.Reverse(libraries)
	p.cmake("add_executable(app main.c)\ntarget_link_libraries(app PRIVATE %1 %1)", strings.Join(libraries, " "))
	p.define("main.c", "main", libraries, "")
	p.linked = append(p.linked, "app")
	if p.chance(30) {
		p.addPlugin(p.pick(libraries...))
	}
	for _, target := range p.linked {
		p.addLinuxItems(target)
	}
	return p
}

// declare writes a library's header, in one of the ways of exporting.
func (p *portableProject) declare(name string, shared bool) {
	header, mark, list := name+".h", strings.ToUpper(name)+"_EXPORT", ""
	const marks = "#  ifdef %1_EXPORTS\n#    define %2 __declspec(dllexport)\n#  else\n#    define %2 __declspec(dllimport)\n#  endif\n#else\n#  define %2\n#endif"
	style := p.pick("none", "all", "macro", "macro", "generated", "generated", "def", "defined", "configured")
	if !shared {
		style = p.pick("none", "none", "generated", "static")
	}
	switch style {
	case "all":
		p.cmake(p.pick("set_target_properties(%1 PROPERTIES WINDOWS_EXPORT_ALL_SYMBOLS ON)", "if(MSVC)\n  set_property(TARGET %1 PROPERTY WINDOWS_EXPORT_ALL_SYMBOLS 1)\nendif()"), name)
		fallthrough
	case "none", "def":
		mark = ""
	case "macro":
		p.add(header, p.pick("#ifdef _WIN32\n", "#if defined(_WIN32) || defined(__CYGWIN__)\n", "#ifdef _MSC_VER\n")+marks, name, mark)
	case "generated":
		p.cmake("generate_export_header(%1)", name)
		p.add(header, `#include "%1_export.h"`, name)
	case "defined":
		p.cmake("if(WIN32)\n  target_compile_definitions(%1 PUBLIC %1_DLL)\nendif()", name)
		p.add(header, "#ifdef %1_DLL\n"+marks, name, mark)
	case "configured":
		p.cmake("set(%1_DLL ${WIN32})\nconfigure_file(%1_config.in %1_config.h)", name)
		p.add(name+"_config.in", "#cmakedefine01 %1_DLL", name)
		p.add(header, "#include \"%1_config.h\"\n#if %1_DLL\n"+marks, name, mark)
	case "static":
		p.cmake("target_compile_definitions(%1 %2 %1_STATIC)", name, p.pick("PUBLIC", "PUBLIC", "PRIVATE"))
		p.add(header, "#if defined(_WIN32) && !defined(%1_STATIC)\n"+marks, name, mark)
	}
	for _, d := range [][2]string{{"int %1_f(void)", "%1_f"}, {"int %1_g(void)", "%1_g"}, {"extern int %1_v", "%1_v DATA"}, {"extern const int %1_c", "%1_c DATA"}} {
		if p.chance(8) {
			p.add(header, d[0]+";", name)
		} else {
			p.add(header, "%2 "+d[0]+";", name, mark)
			list += "\n  " + d[1]
		}
	}
	if style == "def" {
		p.add(name+".def", "EXPORTS"+list, name)
		p.cmake("if(%2)\n  target_sources(%1 PRIVATE %1.def)\nendif()", name, p.pick("WIN32", "MSVC"))
	}
	if shared && p.chance(5) {
		p.cmake("if(MINGW)\n  target_link_options(%1 PRIVATE LINKER:--export-all-symbols)\nendif()", name)
	}
}

func (p *portableProject) link(name string, used []string) {
	for _, library := range used {
		scope := p.pick("PRIVATE", "PUBLIC")
		switch forgotten := p.chance(12); {
		case forgotten:
		case p.chance(12):
			p.cmake("if(%1)\n  target_link_libraries(%2 %3 %4)\nendif()", p.pick("WIN32", "APPLE", "WIN32 OR APPLE", "NOT ON_ELF", "MINGW"), name, scope, library)
		default:
			p.cmake("target_link_libraries(%1 %2 %3)", name, scope, library)
		}
	}
}

// define writes a function that uses something of each library.
func (p *portableProject) define(file, function string, libraries []string, extra string) {
	var body string
	for _, library := range libraries {
		p.add(file, `#include "%1.h"`, library)
		use := "  n += " + library + p.pick("_f()", "_f()", "_f()", "_f()", "_g()", "_g()", "_v", "_c") + ";\n"
		switch {
		case strings.HasPrefix(function, library):
			continue
		case p.chance(15):
			use = p.pick("#ifdef __linux__", "#ifndef _WIN32", "#if !defined(__APPLE__)", "#if defined(__GNUC__) && !defined(__MACH__)") + "\n" + use + "#endif\n"
		case p.chance(2):
			use, p.unseen = "#ifndef __linux__\n"+use+"#endif\n", true
		}
		body += use
	}
	p.add(file, "int %1(void) {\n  int n = 0;\n%2%3  return n;\n}", function, body, extra)
}

func (p *portableProject) addPlugin(library string) {
	p.cmake("add_library(plugin MODULE plugin.c)\ntarget_link_libraries(plugin PRIVATE %1)", library)
	p.add("plugin.c", "int host(void);")
	p.define("plugin.c", "plugin", []string{library}, p.pick("", "  n += host();\n", "  n += host();\n"))
	p.add("main.c", p.pick("", "#ifdef _WIN32\n__declspec(dllexport)\n#endif\n")+"int host(void) { return 0; }\n#ifdef _WIN32\n__declspec(dllexport) int version;\n#endif")
	p.cmake("set_target_properties(app PROPERTIES ENABLE_EXPORTS ON)")
	p.cmake(p.pick("", "target_link_libraries(plugin PRIVATE app)", "if(WIN32)\n  target_link_libraries(plugin PRIVATE app)\nendif()"))
	p.linked = append(p.linked, "plugin")
}

func (p *portableProject) addLinuxItems(target string) {
	command, item := "target_link_libraries", p.pick("m", "rt", "dl", "pthread", "-lrt", "${CMAKE_DL_LIBS}")
	if p.chance(50) {
		command, item = "target_link_options", p.pick("LINKER:-z,now", "-Wl,-z,relro", "LINKER:--no-as-needed", "-Wl,-Bsymbolic", "LINKER:--hash-style=gnu", "-Wl,--build-id")
	}
	switch {
	case p.chance(8):
		p.cmake("%1(%2 PRIVATE %3)", command, target, item)
	case p.chance(25):
		p.guarded(command, target, "PRIVATE", item)
	case p.chance(5):
		p.cmake("check_linker_flag(C -Wl,-z,now HAVE_NOW)\nif(HAVE_NOW)\n  target_link_options(%1 PRIVATE -Wl,-z,now)\nendif()", target)
	}
	if target != "app" && p.chance(10) {
		p.cmake(p.pick("if(APPLE)\n  target_link_options(%1 PRIVATE \"SHELL:-undefined dynamic_lookup\")\nendif()",
			"target_link_options(%1 PRIVATE $<$<PLATFORM_ID:Darwin>:LINKER:-undefined,dynamic_lookup>)",
			"if(APPLE)\n  set_target_properties(%1 PROPERTIES LINK_FLAGS \"-undefined dynamic_lookup\")\nendif()"), target)
	}
}
