package cmakeparse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/graph/build"
)

const cleanTimeout = 5 * time.Minute

// CleanProjects configures projects of linkgraph's own, which know nothing of a tree but its toolchain and where
// its dependencies are. It is safe for concurrent use.
type CleanProjects struct {
	scratch   *scratch
	tree      *build.Plan
	languages []string
	detected  func() (*build.Plan, error)
}

// NewCleanProjects takes this machine's default tools if the tree is nil. The caller must Close the result.
func NewCleanProjects(ctx context.Context, tree *build.Plan) (*CleanProjects, error) {
	dir, err := openTemporary()
	if err != nil {
		return nil, fmt.Errorf("there is no place to configure a consumer in: %w", err)
	}
	p := &CleanProjects{scratch: dir, tree: cmp.Or(tree, &build.Plan{}), languages: []string{"C"}}
	for _, language := range []string{"CXX", "CUDA", "HIP", "Fortran"} {
		if p.compilerOf(language) != "" || language == "CXX" && !p.tree.CrossCompiling && onPath(cmp.Or(os.Getenv("CXX"), "c++")) {
			p.languages = append(p.languages, language)
		}
	}
	p.detected = sync.OnceValues(func() (*build.Plan, error) { return p.detect(ctx) })
	return p, nil
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// Dir is a scratch folder for the caller's own use too. Its path holds no character that needs quoting.
func (p *CleanProjects) Dir() string { return p.scratch.root }

// Close removes the folder.
func (p *CleanProjects) Close() error { return p.scratch.close() }

// Plain returns a project with one program in C, named c, and if there is a compiler for it, one in C++, named cxx.
func (p *CleanProjects) Plain() (*build.Plan, error) { return p.detected() }

func (p *CleanProjects) compilerOf(language string) string {
	if h, ok := p.tree.History.(*history); ok {
		return h.tree.detected("CMake" + language + "Compiler.cmake")["CMAKE_"+language+"_COMPILER"]
	}
	return ""
}

var (
	toolchainSetting = lazyRegexp(`^CMAKE_(TOOLCHAIN_FILE|SYSROOT|PREFIX_PATH|(LIBRARY|INCLUDE|FIND_ROOT|MODULE)_PATH|MAKE_PROGRAM|LINKER_TYPE|` +
		`(C|CXX|CUDA|HIP|Fortran)_(FLAGS|COMPILER_(TARGET|ARG1)|HOST_COMPILER|ARCHITECTURES)|EXE_LINKER_FLAGS|SYSTEM_(NAME|PROCESSOR)|TRY_COMPILE_TARGET_TYPE)$`)
	dependencySetting = lazyRegexp(`_(DIR|ROOT|LIBRARY(_RELEASE|_DEBUG)?|EXECUTABLE)$`)
)

// settings are those that a user of the package on this machine would have to give too.
func (p *CleanProjects) settings() []string {
	values := map[string]string{"CMAKE_BUILD_TYPE": p.tree.Config, "CMAKE_FIND_USE_PACKAGE_REGISTRY": "OFF"}
	for name, value := range p.tree.Cache {
		own := fspath.InAny(value, p.tree.SourceDir, p.tree.BuildDir)
		switch {
		case name == toolchainVariable && value != "":
			values[name] = fspath.Absolute(p.tree.SourceDir, value)
		case toolchainSetting().MatchString(name) && value != "" && (!own || name != "CMAKE_MODULE_PATH"),
			strings.HasPrefix(name, "VCPKG_"), strings.HasPrefix(name, "ANDROID_"),
			dependencySetting().MatchString(name) && !strings.HasPrefix(name, "CMAKE_") && filepath.IsAbs(value) && !own:
			values[name] = value
		}
	}
	// vcpkg's toolchain would otherwise install packages.
	values["VCPKG_MANIFEST_INSTALL"] = "OFF"
	for _, language := range p.languages {
		if compiler := p.compilerOf(language); compiler != "" {
			values["CMAKE_"+language+"_COMPILER"] = compiler
		}
	}
	return convert(slices.Sorted(maps.Keys(values)), func(name string) string { return "-D" + name + "=" + values[name] })
}

func (p *CleanProjects) detect(ctx context.Context) (*build.Plan, error) {
	generator := "Unix Makefiles"
	if name := p.tree.Cache["CMAKE_GENERATOR"]; strings.HasPrefix(name, "Ninja") || name == "" && onPath("ninja") {
		generator = "Ninja"
	}
	commands := "add_executable(c main.c)\n"
	if slices.Contains(p.languages, "CXX") {
		commands += "add_executable(cxx main.cpp)\n"
	}
	return p.run(ctx, filepath.Join(p.Dir(), "plain"), commands, append(p.settings(), "-G", generator)...)
}

// Configure runs commands in a project whose sources and build tree are in dir, a new folder under Dir. The sources
// main.c and main.cpp are there. If CMake refuses, the error is a *ConfigureError.
func (p *CleanProjects) Configure(ctx context.Context, dir, commands string) (*build.Plan, error) {
	plain, err := p.detected()
	if err != nil {
		return nil, fmt.Errorf("CMake cannot configure an empty project: %s", strings.Join(strings.Fields(err.Error()), " "))
	}
	// Finding the compilers again would take most of the time.
	settings, err := os.ReadFile(filepath.Join(plain.BuildDir, cacheFile))
	for _, detection := range newFiles().entries(filepath.Join(plain.BuildDir, "CMakeFiles"), plain.CMakeVersion) {
		err = errors.Join(err, os.CopyFS(filepath.Join(dir, "CMakeFiles", filepath.Base(detection)), os.DirFS(detection)))
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, cacheFile), []byte(strings.ReplaceAll(string(settings), plain.BuildDir, dir)), 0o600)
	}
	if err != nil {
		return nil, err
	}
	return p.run(ctx, dir, commands)
}

func (p *CleanProjects) run(ctx context.Context, dir, commands string, flags ...string) (*build.Plan, error) {
	top := "cmake_minimum_required(VERSION 3.16)\nproject(consumer " + strings.Join(p.languages, " ") + ")\n"
	err := os.MkdirAll(dir, 0o700)
	for name, text := range map[string]string{"CMakeLists.txt": top + commands, "main.c": "", "main.cpp": ""} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeoutCause(ctx, cleanTimeout, fmt.Errorf("CMake did not finish within %s", cleanTimeout))
	defer cancel()
	runner := &privateCopy{scratch: p.scratch, tree: &buildTree{preset: preset{env: p.tree.Env}}}
	command := runner.command(limited, dir, cmp.Or(p.tree.Cache["CMAKE_COMMAND"], "cmake"), append(flags, "-Wno-dev", "-Wno-deprecated", "--no-warn-unused-cli", "-S", dir, "-B", dir)...)
	var stderr strings.Builder
	command.Stderr = &stderr
	err = command.Run()
	for _, process := range runner.ending {
		_ = process.Kill() // it may ignore the request to end
	}
	exit, failed := errors.AsType[*exec.ExitError](err)
	switch output := stderr.String(); {
	case limited.Err() != nil:
		return nil, context.Cause(limited)
	case failed && exit.Exited() && p.scratch.tryRoom() == nil:
		return nil, &ConfigureError{BuildDir: dir, Output: strings.TrimSpace(output[max(strings.Index(output, "CMake Error"), 0):])}
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return nil, fmt.Errorf("cannot run CMake: %w", err)
	}
	tree, err := openTree(dir)
	if err == nil {
		err = tree.chooseConfig("")
	}
	if err != nil {
		return nil, err
	}
	system, err := readBuildSystem(tree, tree.files, nil)
	if err != nil {
		return nil, err
	}
	return assemble(system, nil, nil)
}
