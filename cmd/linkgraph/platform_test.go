package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
	"linkgraph/testdata/tooltest"
)

var platformSeeds = flag.Uint64("platform-seeds", 1, "how many random projects to build for Windows and macOS")

// crossTools are those that crossToolchains runs.
var crossTools = []string{"x86_64-w64-mingw32-gcc", "clang", "llvm-ar", "lld-link"}

// otherSystem is a toolchain that really links for another platform.
type otherSystem struct {
	name string
	// warned matches the headline of a finding that covers it.
	warned *regexp.Regexp
}

var otherSystems = []otherSystem{
	{"mingw", regexp.MustCompile(`link on Windows( with MinGW)?(:| or)`)},
	{"msvc", regexp.MustCompile(`link on Windows( with MSVC)?(:| or)`)},
	{"macos", regexp.MustCompile(`link on [\w ]*macOS:`)},
}

// crossToolchains writes NAME.cmake for each system. Those for macOS and MSVC have no C library, which the projects do not call.
func crossToolchains(dir string) error {
	clang, err := exec.LookPath("clang")
	if err == nil {
		clang, err = filepath.EvalSymlinks(clang)
	}
	if err == nil {
		err = os.Symlink(clang, filepath.Join(dir, "clang-cl"))
	}
	if err != nil {
		return err
	}
	const system = "--- !tapi-tbd\ntbd-version: 4\ntargets: [ arm64-macos ]\ninstall-name: /usr/lib/libSystem.B.dylib\n" +
		"exports:\n  - targets: [ arm64-macos ]\n    symbols: [ dyld_stub_binder ]\n...\n"
	files := map[string]string{
		"libSystem.tbd": system, "libm.tbd": system, "libdl.tbd": system, "libpthread.tbd": system,
		"mingw.cmake": "set(CMAKE_SYSTEM_NAME Windows)\nset(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)\nset(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++)\n",
		"macos.cmake": `set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_VERSION 20)
set(CMAKE_C_COMPILER @bin@/clang)
set(CMAKE_C_COMPILER_TARGET arm64-apple-macos11)
set(CMAKE_INSTALL_NAME_TOOL @bin@/llvm-install-name-tool)
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-fuse-ld=lld -L${CMAKE_CURRENT_LIST_DIR}")
endforeach()
`,
		"msvc.cmake": `set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_C_COMPILER ${CMAKE_CURRENT_LIST_DIR}/clang-cl)
set(CMAKE_C_COMPILER_TARGET x86_64-pc-windows-msvc)
set(CMAKE_LINKER @bin@/lld-link)
set(CMAKE_AR @bin@/llvm-lib)
set(CMAKE_RC_COMPILER @bin@/llvm-rc)
set(CMAKE_MT @bin@/llvm-mt)
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
set(CMAKE_TRY_COMPILE_CONFIGURATION Release)
set(CMAKE_C_FLAGS_RELEASE "/Od /GS- /Zl" CACHE STRING "")
set(CMAKE_C_STANDARD_LIBRARIES "" CACHE STRING "")
set(CMAKE_EXE_LINKER_FLAGS_INIT "/NODEFAULTLIB /MANIFEST:NO /ENTRY:main")
set(CMAKE_SHARED_LINKER_FLAGS_INIT "/NODEFAULTLIB /MANIFEST:NO /NOENTRY")
set(CMAKE_MODULE_LINKER_FLAGS_INIT "/NODEFAULTLIB /MANIFEST:NO /NOENTRY")
`,
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(strings.ReplaceAll(text, "@bin@", filepath.Dir(clang))), 0o644); err != nil {
			return err
		}
	}
	return nil
}

var linkStep = regexp.MustCompile(`Linking \w+ (?:shared library|shared module|executable) (?:lib)?(\w+)`)

// crossBuild returns whether each link that the build reaches fails, and what the tools said.
func crossBuild(run func(args ...string) (stdout, stderr string, code int), toolchains, system string) (fails map[string]bool, said string, err error) {
	tree := filepath.Join(toolchains, "trees", system)
	if stdout, stderr, code := run("cmake", "-B", tree, "-G", "Ninja", "--toolchain", filepath.Join(toolchains, system+".cmake")); code != 0 {
		return nil, "", fmt.Errorf("the project does not configure for %s:\n%s%s", system, stdout, stderr)
	}
	run("ninja", "-C", tree, "-t", "clean")
	said, _, _ = run("ninja", "-C", tree, "-j", "1", "-k", "0")
	fails = map[string]bool{}
	for _, step := range linkStep.FindAllStringSubmatch(said, -1) {
		fails[step[1]] = false
	}
	for _, failed := range failedOutput.FindAllStringSubmatch(said, -1) {
		if _, isLink := fails[failed[1]]; !isLink {
			return nil, "", fmt.Errorf("the project does not compile for %s:\n%s", system, said)
		}
		fails[failed[1]] = true
	}
	return fails, said, nil
}

func (s otherSystem) warnsOf(report linkcheck.Report, target string) bool {
	return slices.ContainsFunc(report.Findings, func(f finding.Finding) bool {
		return strings.HasPrefix(f.Rule, "platform-") && slices.Contains(f.Targets, target) && s.warned.MatchString(f.Message)
	})
}

// Each warning is of a link that really fails there, and each such link is warned of if Linux's objects show the cause.
func TestPlatformWarningsAgreeWithCrossBuilds(t *testing.T) {
	needBuildTools(t)
	tooltest.Need(t, crossTools...)
	t.Parallel()
	// The seeds share their trees, which spares CMake from identifying four compilers each time.
	c, toolchains := &checkout{T: t, dir: t.TempDir(), cache: t.TempDir(), generator: "Ninja"}, t.TempDir()
	if err := crossToolchains(toolchains); err != nil {
		t.Fatal(err)
	}
	counts := map[string]map[string]int{"mingw": {}, "msvc": {}, "macos": {}}
	for seed := *firstProjectSeed; seed < *firstProjectSeed+*platformSeeds; seed++ {
		project := newPortableProject(seed)
		for name, text := range project.files {
			if err := os.WriteFile(filepath.Join(c.dir, name), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		c.must("cmake", "-B", "build", "-G", "Ninja")
		report := c.report("check", "-B", "build", "--compile", "all", "-j", "1", "--platform", "windows,macos")
		for _, system := range otherSystems {
			fails, said, err := crossBuild(c.run, toolchains, system.name)
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			for _, target := range project.linked {
				failed, reached := fails[target]
				failsHere := slices.ContainsFunc(report.Targets, func(v linkcheck.Verdict) bool { return v.Name == target && v.Link == linkcheck.Fails })
				outcome := map[[2]bool]string{{true, true}: "hits", {true, false}: "misses", {false, true}: "false warnings", {}: "rightly silent"}[[2]bool{failed, system.warnsOf(report, target)}]
				if !reached || failsHere && failed {
					outcome = "not compared"
				}
				if counts[system.name][outcome]++; outcome == "false warnings" || outcome == "misses" && !project.unseen {
					t.Errorf("seed %d: %s on %s is among the %s\n%s\n%s", seed, target, system.name, outcome, project.files["CMakeLists.txt"], said)
				}
			}
		}
	}
	t.Log(counts)
}

// crosses SYSTEM [TARGET...] builds for another system, where just these targets must fail to link. After it,
// `patched` builds for that system too.
func (f *fixture) crosses(args []string) {
	system, toolchains := args[0], f.MkAbs(".git/toolchains") // where no search for a build tree goes
	if os.Mkdir(toolchains, 0o755) == nil {
		f.Check(crossToolchains(toolchains))
	}
	fails, said, err := crossBuild(func(args ...string) (stdout, stderr string, code int) {
		if f.Exec(args[0], args[1:]...) != nil {
			code = 1
		}
		return f.ReadFile("stdout"), f.ReadFile("stderr"), code
	}, toolchains, system)
	f.Check(err)
	failing := slices.DeleteFunc(slices.Sorted(maps.Keys(fails)), func(target string) bool { return !fails[target] })
	if len(fails) == 0 || !slices.Equal(failing, args[1:]) {
		f.Fatalf("on %s %q fail to link, not %q\n%s", system, failing, args[1:], said)
	}
	if !slices.Contains(f.systems, system) {
		f.systems = append(f.systems, system)
	}
}
