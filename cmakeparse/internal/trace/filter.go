package trace

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

var linkCommands = []string{
	"add_library", "add_executable", "target_link_libraries", "link_libraries", "set_property",
	"set_target_properties", "add_link_options", "target_link_options", "link_directories",
	"target_link_directories", "add_compile_options", "target_compile_options", "add_definitions",
	"add_compile_definitions", "target_compile_definitions", "add_custom_command", "add_custom_target",
	"install", "export", "target_include_directories", "target_compile_features", "target_sources",
	"target_precompile_headers", "configure_file",
}

var linkVariable = regexp.MustCompile(`^(CMAKE_\w*(_FLAGS\w*|RPATH\w*|VISIBILITY_PRESET|STANDARD_LIBRARIES|POSITION_INDEPENDENT_CODE|LINKER_TYPE|INCLUDE_CURRENT_DIR_IN_INTERFACE)|BUILD_SHARED_LIBS)$`)

// mayMatter is a cheap test on the raw line, which spares most lines from being decoded.
func mayMatter(command string, line []byte) bool {
	switch command {
	case "set", "string", "list":
		return bytes.Contains(line[:min(len(line), 32)], []byte("CMAKE_")) || bytes.Contains(line, []byte(`"BUILD_SHARED_LIBS"`))
	case "file":
		return bytes.Contains(line, []byte(`["GLOB`)) || bytes.HasPrefix(line, []byte("GLOB"))
	}
	return slices.Contains(linkCommands, builtin(command))
}

// builtin undoes the renaming of a command that a function of the same name replaced, as vcpkg's do.
func builtin(command string) string { return strings.TrimLeft(command, "_") }

func matters(command string, args []string) bool {
	switch command {
	case "set":
		return len(args) > 0 && linkVariable.MatchString(args[0])
	case "string", "list":
		return len(args) > 1 && strings.HasSuffix(args[0], "PEND") && linkVariable.MatchString(args[1])
	}
	return len(args) > 0
}
