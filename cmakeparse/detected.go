package cmakeparse

import (
	"path/filepath"

	"linkgraph/cmakeparse/internal/fileapi"
	"linkgraph/cmakeparse/internal/genex"
)

var simpleSet = lazyRegexp(`(?m)^set\((\w+) "([^"]*)"\)`)

// detected returns what CMake stored about the system or a compiler in CMakeFiles/<version>/<name>.
func (t *buildTree) detected(name string) map[string]string {
	values := map[string]string{}
	// A release candidate's folder has a suffix.
	for _, folder := range t.files.entries(t.path("CMakeFiles"), t.cache.version()) {
		text, _ := t.files.with(t.detection).text(filepath.Join(folder, name))
		for _, m := range simpleSet().FindAllStringSubmatch(text, -1) {
			values[m[1]] = m[2]
		}
	}
	return values
}

func (t *buildTree) platform() string {
	if name := t.detected("CMakeSystem.cmake")["CMAKE_SYSTEM_NAME"]; name != "" {
		return name
	}
	return t.cache["CMAKE_SYSTEM_NAME"]
}

// compilerPlatform is the system that the compiler's own macros name, whatever CMake was told. It may be "".
func (t *buildTree) compilerPlatform() string {
	for _, language := range []string{"C", "CXX", "Fortran"} {
		if id := t.detected("CMake" + language + "Compiler.cmake")["CMAKE_"+language+"_PLATFORM_ID"]; id != "" {
			return id
		}
	}
	return ""
}

func (t *buildTree) compilers(reply *fileapi.Reply) (byLanguage map[string]genex.Compiler, paths []string, err error) {
	var toolchains []fileapi.Toolchain
	if reply != nil {
		if toolchains, err = reply.Toolchains(); err != nil {
			return nil, nil, err
		}
	}
	byLanguage = map[string]genex.Compiler{}
	for _, toolchain := range toolchains {
		byLanguage[toolchain.Language] = genex.Compiler{ID: toolchain.Compiler.ID, Version: toolchain.Compiler.Version}
		paths = append(paths, toolchain.Compiler.Path)
	}
	if len(toolchains) > 0 {
		return byLanguage, paths, nil
	}
	for _, language := range []string{"C", "CXX", "CUDA", "Fortran"} {
		values, key := t.detected("CMake"+language+"Compiler.cmake"), "CMAKE_"+language+"_COMPILER"
		if values[key] != "" {
			byLanguage[language] = genex.Compiler{ID: values[key+"_ID"], Version: values[key+"_VERSION"]}
			paths = append(paths, values[key])
		}
	}
	return byLanguage, paths, nil
}
