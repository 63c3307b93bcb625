package platform

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/skim"
)

// The platforms, as flags and settings spell them.
const (
	Windows = "windows"
	MacOS   = "macos"
)

// Validate refuses any other name.
func Validate(platforms []string) error {
	for _, name := range platforms {
		if name != Windows && name != MacOS {
			return fmt.Errorf("unknown platform %q; choose from %s, %s", name, Windows, MacOS)
		}
	}
	return nil
}

// System is a platform with one of its toolchains.
type System struct {
	Platform string
	// Title follows "on" in a sentence.
	Title string

	cmake skim.System
	// macros are the compiler's own. Those of other systems are undefined.
	macros []string
	// lacksLibraries are Linux's system libraries that it has no file for.
	lacksLibraries []string
	// rejects reports whether its link fails on a word of a link line.
	rejects func(word string) bool
}

var onWindows = []string{"WIN32=1", "CMAKE_HOST_WIN32=1", "CMAKE_SHARED_LIBRARY_SUFFIX=.dll", "CMAKE_EXECUTABLE_SUFFIX=.exe"}

// The systems.
var (
	MSVC = &System{
		Platform: Windows, Title: "Windows with MSVC",
		cmake: skim.System{Name: "Windows", Compiler: "MSVC", Variables: append(strings.Fields(
			"MSVC=1 MSVC_VERSION=1940 CMAKE_C_COMPILER_FRONTEND_VARIANT=MSVC CMAKE_CXX_COMPILER_FRONTEND_VARIANT=MSVC"), onWindows...)},
		macros:         strings.Fields("_WIN32 _WIN64 WIN32 _WINDOWS _MSC_VER=1940 _MSC_FULL_VER=194033811"),
		lacksLibraries: strings.Fields("m pthread dl rt util resolv nsl crypt anl c atomic stdc++ stdc++fs gcc gcc_s"),
		rejects:        msvcRejects,
	}
	MinGW = &System{
		Platform: Windows, Title: "Windows with MinGW",
		cmake:          skim.System{Name: "Windows", Compiler: "GNU", Variables: slices.Concat([]string{"MINGW=1"}, withGCC, onWindows)},
		macros:         strings.Fields("_WIN32 _WIN64 WIN32 __WIN32__ __MINGW32__ __MINGW64__ __GNUC__=13"),
		lacksLibraries: strings.Fields("dl rt util resolv nsl crypt anl c"),
		rejects:        mingwRejects,
	}
	Apple = &System{
		Platform: MacOS, Title: "macOS",
		cmake: skim.System{Name: "Darwin", Compiler: "AppleClang", Variables: strings.Fields(
			"APPLE=1 UNIX=1 CMAKE_HOST_APPLE=1 CMAKE_HOST_UNIX=1 CMAKE_SHARED_LIBRARY_SUFFIX=.dylib CMAKE_EXECUTABLE_SUFFIX=")},
		macros:         strings.Fields("__APPLE__ __MACH__ __clang__ __GNUC__=4"),
		lacksLibraries: strings.Fields("rt nsl crypt anl atomic stdc++fs"),
		rejects:        appleRejects,
	}
	systems = []*System{MSVC, MinGW, Apple}
)

var withGCC = strings.Fields("CMAKE_COMPILER_IS_GNUCC=1 CMAKE_COMPILER_IS_GNUCXX=1 CMAKE_C_COMPILER_FRONTEND_VARIANT=GNU CMAKE_CXX_COMPILER_FRONTEND_VARIANT=GNU")

// linuxOf describes the system that a tree was configured for.
func linuxOf(plan *build.Plan) *System {
	linux := &System{
		cmake: skim.System{Name: "Linux", Compiler: "GNU", Variables: strings.Fields(
			"UNIX=1 LINUX=1 CMAKE_HOST_UNIX=1 CMAKE_HOST_LINUX=1 CMAKE_DL_LIBS=dl CMAKE_SHARED_LIBRARY_SUFFIX=.so CMAKE_EXECUTABLE_SUFFIX=")},
		macros: strings.Fields("__linux__ __linux __gnu_linux__ __unix__ __unix __ELF__ __GLIBC__=2 __GNUC__=13"),
	}
	if strings.Contains(plan.Cache["CMAKE_C_COMPILER"]+plan.Cache["CMAKE_CXX_COMPILER"], "clang") {
		linux.cmake.Compiler, linux.macros = "Clang", append(linux.macros, "__clang__")
	} else {
		linux.cmake.Variables = append(linux.cmake.Variables, withGCC...)
	}
	return linux
}

// ruledOut are the reserved names that a system's compiler does not define unless they are among its macros.
var ruledOut = strings.Fields(`__linux__ __linux __gnu_linux__ __unix__ __unix __ELF__ __GLIBC__ __GNUC__ __clang__ __cplusplus
	__WINDOWS__ __CYGWIN32__ __INTEL_COMPILER __SUNPRO_C __SUNPRO_CC __TINYC__ __BEOS__ __DOXYGEN__`)

// fromHeaders are macros of a platform's own headers, which are not read.
var fromHeaders = map[string][]string{
	Windows: strings.Fields("WINAPI_FAMILY WINAPI_FAMILY_PARTITION WINVER"),
	MacOS:   strings.Fields("TARGET_OS_MAC TARGET_OS_OSX TARGET_OS_IPHONE MAC_OS_X_VERSION_MIN_REQUIRED"),
}
