package skim

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"linkgraph/linkcheck/internal/memo"
)

// builtin runs one of the commands of CMake and its modules.
func (r *run) builtin(name string, args arguments) {
	first := args.word(0)
	switch name {
	case "set", "unset":
		r.assign(args, name == "unset")
	case "option":
		if r.scope.get(first) == nil {
			r.declare(first, cmp.Or(args.word(2), "OFF"))
		}
	case "cmake_dependent_option":
		r.dependentOption(args)
	case "list":
		r.editList(first, args.word(1), args.from(2))
	case "string":
		r.editString(args)
	case "get_filename_component":
		r.filenameComponent(args)
	case "file":
		r.file(args)
	case "cmake_parse_arguments":
		r.parseArguments(args)
	case "project":
		r.project(first)
	case "include":
		r.includeModule(first)
	case "include_guard":
		r.guarded[r.scope.get("CMAKE_CURRENT_LIST_FILE").String()] = true
	case "add_subdirectory":
		r.enter(r.sourcePath(first), r.binaryPath(cmp.Or(args.upTo("EXCLUDE_FROM_ALL").upTo("SYSTEM").word(1), first)))
	case "fetchcontent_makeavailable":
		for _, content := range args {
			dir := filepath.Join(r.plan.BuildDir, "_deps", strings.ToLower(content.String()))
			r.enter(cmp.Or(r.plan.Cache["FETCHCONTENT_SOURCE_DIR_"+strings.ToUpper(content.String())], dir+"-src"), dir+"-build")
		}
	case "configure_file":
		r.configure(r.sourcePath(first), r.binaryPath(args.word(1)), args)
	case "find_package", "pkg_check_modules", "pkg_search_module":
		if prefix := strings.ToUpper(first) + "_"; !slices.Contains(r.packages, prefix) {
			r.packages = append(r.packages, prefix)
		}
	case "find_library", "find_path", "find_file", "find_program":
		r.probe(first, value{{"/found/" + first, maybe}})
	case "try_compile", "try_run":
		r.probe(first, unknown(first))
	case "math":
		r.forget(args.word(1), args)
	case "get_property", "get_directory_property", "get_source_file_property", "separate_arguments":
		r.forget(first, args)
	default:
		if !r.targetCommand(name, args) && !harmless().MatchString(name) {
			r.unknownCommand(name, args)
		}
	}
}

// harmless matches the commands that set no variable, and nothing that bears on a link.
var harmless = memo.Regexp(`^(message|install|export|add_(test|dependencies|custom_\w+)|set_tests_properties|set_package_properties|add_feature_info|` +
	`target_(compile_features|link_directories|precompile_headers)|mark_as_advanced|source_group|enable_\w+|cmake_(policy|minimum_required)|` +
	`generate_export_header|gtest_\w+|catch_discover_tests|cpack_\w+|write_basic_package_version_file|configure_package_config_file|end\w+|else\w*)$`)

var (
	variableName = memo.Regexp(`^\w+$`)
	// checkResult says which argument of one of CMake's checks names its result.
	checkResult = map[string]int{
		"check_library_exists": 3, "check_struct_has_member": 3, "check_prototype_definition": 4, "check_symbol_exists": 2,
		"check_cxx_symbol_exists": 2, "check_linker_flag": 2, "check_compiler_flag": 2, "check_source_compiles": 2, "check_source_runs": 2,
	}
)

// unknownCommand may change the targets that it names, and set any new variable that it names.
func (r *run) unknownCommand(name string, args arguments) {
	if strings.HasPrefix(name, "check_") && name != "check_ipo_supported" {
		result := args.word(cmp.Or(checkResult[name], 1))
		r.probe(result, unknown(result))
		if name == "check_type_size" {
			r.probe("HAVE_"+result, unknown(result))
		}
		return
	}
	for _, arg := range args {
		if target := r.target(arg.String()); target != nil && len(arg) > 0 {
			r.add(target, Unread, list(name))
		} else if variableName().MatchString(arg.String()) && r.variable(arg.String()) == nil && !slices.Contains(systemNames, arg.String()) {
			r.forget(arg.String(), args)
		}
	}
}

// systemNames are variables that only CMake sets, though they are keywords too.
var systemNames = []string{"WIN32", "UNIX", "APPLE", "MSVC", "MINGW", "LINUX", "CYGWIN", "ANDROID", "IOS"}

// forget makes a variable the unknown result of a command.
func (r *run) forget(name string, args arguments) {
	r.set(r.scope, name, unknown(append(args.flat().texts(), name)...))
}

// probe sets the result of a look at the system, which the cache has for Linux.
func (r *run) probe(name string, result value) {
	if cached, ok := r.plan.Cache[name]; ok && r.linux == nil {
		result = list(cached)
	}
	if r.cache.get(name) == nil {
		r.set(r.cache, name, result)
	}
}

// declare makes a cache variable. The user's value holds on another system too, unless the default differs there.
func (r *run) declare(name, initial string) {
	if r.cache.get(name) != nil {
		return
	}
	r.defaults[name] = initial
	if cached, ok := r.plan.Cache[name]; ok {
		if onLinux, declared := cmp.Or(r.linux, r).defaults[name]; !declared || onLinux == initial || cached != onLinux {
			initial = cached
		}
	}
	r.set(r.cache, name, list(initial))
}

func (r *run) assign(args arguments, unset bool) {
	name, values := args.word(0), args.from(1)
	given := values.upTo("CACHE").upTo("PARENT_SCOPE").flat()
	if unset || len(values) == 0 {
		given = nil
	}
	switch at := values.index("CACHE"); {
	case values.index("PARENT_SCOPE") >= 0:
		r.set(r.scope, name, r.scope.get(name))
		r.set(r.scope.parent, name, given)
	case at < 0:
		r.set(r.scope, name, given)
	case unset || values.word(at+1) == "INTERNAL" || values.word(len(values)-1) == "FORCE" || !given.sure():
		r.set(r.cache, name, given)
	default:
		r.declare(name, given.String())
	}
}

func (r *run) dependentOption(args arguments) {
	holds := yes
	for _, test := range list(args.word(3)) {
		holds = min(holds, r.testText(test.text))
	}
	switch holds {
	case yes:
		r.declare(args.word(0), args.word(2))
	case no:
		r.set(r.scope, args.word(0), list(args.word(4)))
	default:
		r.set(r.scope, args.word(0), unknown(args.word(0)))
	}
}

func (r *run) project(name string) {
	source, binary := list(r.sourcePath(".")), list(r.binaryPath("."))
	for _, prefix := range []string{"PROJECT", name} {
		r.set(r.scope, prefix+"_SOURCE_DIR", source)
		r.set(r.scope, prefix+"_BINARY_DIR", binary)
		r.set(r.scope, prefix+"_IS_TOP_LEVEL", list(strconv.FormatBool(source.String() == r.plan.SourceDir)))
	}
	r.set(r.scope, "PROJECT_NAME", list(name))
}

// includeModule passes over CMake's own modules.
func (r *run) includeModule(name string) {
	for _, dir := range r.variable("CMAKE_MODULE_PATH") {
		if r.include(r.sourcePath(filepath.Join(dir.text, name+".cmake"))) {
			return
		}
	}
	r.include(r.sourcePath(name))
}

func (r *run) parseArguments(args arguments) {
	given := args.from(4)
	if args.word(0) == "PARSE_ARGV" {
		given, args = nil, args.from(2)
		for _, i := range r.variable("ARGN") {
			given = append(given, value{i})
		}
	}
	if len(args) < 4 {
		return
	}
	prefix, switches, single, multiple := args.word(0)+"_", args[1].members(), args[2].members(), args[3].members()
	const unparsed = "UNPARSED_ARGUMENTS"
	results := map[string]value{unparsed: nil}
	for _, keyword := range args[1:4].flat() {
		if results[keyword.text] = nil; switches[keyword.text] != no {
			results[keyword.text] = list("FALSE")
		}
	}
	current := unparsed
	for _, i := range given.flat() {
		switch {
		case switches[i.text] != no:
			results[i.text], current = value{{"TRUE", i.is}}, unparsed
		case single[i.text] != no || multiple[i.text] != no:
			current = i.text
		default:
			if results[current] = append(results[current], i); single[current] != no && i.is == yes {
				current = unparsed
			}
		}
	}
	for keyword, v := range results {
		r.set(r.scope, prefix+keyword, v)
	}
}
