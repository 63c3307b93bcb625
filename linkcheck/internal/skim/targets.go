package skim

import (
	"slices"
	"strings"

	"linkgraph/graph"
)

// Properties of targets. Most are CMake's own.
const (
	Type        = "TYPE"
	Sources     = "SOURCES"
	Libraries   = "LINK_LIBRARIES"
	LinkOptions = "LINK_OPTIONS"
	Definitions = "COMPILE_DEFINITIONS"
	Options     = "COMPILE_OPTIONS"
	IncludeDirs = "INCLUDE_DIRECTORIES"
	ExportAll   = "WINDOWS_EXPORT_ALL_SYMBOLS"
	// EnableExports lets a program be linked.
	EnableExports = "ENABLE_EXPORTS"
	// Unread names the commands of other projects that were given the target.
	Unread = "commands not read"
	// ForUsers comes before a property that a target passes on.
	ForUsers = "INTERFACE_"

	sourceDir = "SOURCE_DIR"
	made      = "targets made"
)

// inherited are the properties that a directory hands down.
var inherited = []string{Libraries, LinkOptions, Definitions, Options, IncludeDirs}

// The properties that target_NAME and the directory's own commands add to.
var (
	targetProperties = map[string]string{
		"link_libraries": Libraries, "link_options": LinkOptions, "compile_definitions": Definitions, "compile_options": Options,
		"include_directories": IncludeDirs, "sources": Sources,
	}
	directoryProperties = map[string]string{
		"link_libraries": Libraries, "add_link_options": LinkOptions, "add_compile_definitions": Definitions, "add_definitions": Definitions,
		"add_compile_options": Options, "include_directories": IncludeDirs,
	}
)

// target returns nil for a name that was not seen.
func (r *run) target(name string) *scope {
	if IsUnknown(name) {
		return r.targets[""]
	} else if aliased, ok := r.aliases[name]; ok {
		name = aliased
	}
	return r.targets[name]
}

// named also takes a target that another project's command made.
func (r *run) named(name string) *scope {
	if r.target(name) == nil {
		r.targets[name] = newScope(nil)
	}
	return r.target(name)
}

// targetCommand returns false for a command that is not one of these.
func (r *run) targetCommand(name string, args arguments) bool {
	if property := directoryProperties[name]; property != "" {
		r.add(r.directory, property, r.rooted(property, args.flat()))
		return true
	}
	if rest, ok := strings.CutPrefix(name, "target_"); ok && targetProperties[rest] != "" {
		r.addScoped(r.named(args.word(0)), targetProperties[rest], args.from(1).flat())
		return true
	}
	switch name {
	case "add_library", "add_executable":
		r.define(args.word(0), args.from(1), name == "add_executable")
	case "set_target_properties", "set_source_files_properties":
		subjects := args.upTo("PROPERTIES")
		for pairs := args.from(len(subjects) + 1); len(pairs) > 1; pairs = pairs[2:] {
			r.setProperty(subjects.flat(), name != "set_target_properties", pairs.word(0), func(value) value { return pairs[1] })
		}
	case "set_property":
		head := args.upTo("PROPERTY")
		given := args.from(len(head) + 2).flat()
		if kind := args.word(0); kind == "TARGET" || kind == "SOURCE" {
			r.setProperty(head.upTo("APPEND").upTo("APPEND_STRING").from(1).flat(), kind == "SOURCE", args.word(len(head)+1), func(old value) value {
				if !strings.HasPrefix(head.word(len(head)-1), "APPEND") {
					return given
				}
				return slices.Concat(old, given)
			})
		}
	case "get_target_property":
		if target := r.target(args.word(1)); target.get(Type) == nil || args.word(2) != Type && target.get(args.word(2)) == nil {
			r.forget(args.word(0), args)
		} else {
			r.set(r.scope, args.word(0), target.get(args.word(2)))
		}
	default:
		return false
	}
	return true
}

func (r *run) setProperty(subjects value, areFiles bool, property string, change func(old value) value) {
	for _, subject := range subjects {
		if areFiles {
			subject.text = r.sourcePath(subject.text)
		}
		r.when(subject.is, func() exit {
			s := r.named(subject.text)
			r.set(s, property, change(s.get(property)))
			return exit{}
		})
	}
}

// rooted makes the paths of some properties absolute, unless generator expressions may have cut them up.
func (r *run) rooted(property string, v value) value {
	if property != Sources && property != IncludeDirs || strings.Contains(v.String(), "$<") {
		return v
	}
	return v.each(r.sourcePath)
}

func (r *run) addScoped(target *scope, property string, args value) {
	var own, passed value
	scope := graph.Public
	for _, i := range args {
		switch keyword := graph.Visibility(strings.TrimPrefix(i.text, "LINK_")); {
		case keyword == graph.Private || keyword == graph.Public || keyword == graph.Interface:
			scope = keyword
			continue
		case slices.Contains([]string{"SYSTEM", "BEFORE", "AFTER", "debug", "optimized", "general"}, i.text):
			continue
		}
		if scope != graph.Interface {
			own = append(own, i)
		}
		if scope != graph.Private {
			passed = append(passed, i)
		}
	}
	r.add(target, property, r.rooted(property, own))
	r.add(target, ForUsers+property, r.rooted(property, passed))
}

func (r *run) define(name string, args arguments, program bool) {
	if args.word(0) == "ALIAS" {
		r.aliases[name] = args.word(1)
		return
	}
	target := r.named(name)
	var kind, sources value
	for _, i := range args.flat() {
		switch {
		case slices.Contains([]string{"STATIC", "SHARED", "MODULE", "OBJECT", "INTERFACE", "UNKNOWN"}, i.text):
			kind = append(kind, item{i.text + "_LIBRARY", i.is})
		case !slices.Contains([]string{"WIN32", "MACOSX_BUNDLE", "EXCLUDE_FROM_ALL", "IMPORTED", "GLOBAL"}, i.text):
			sources = append(sources, i)
		}
	}
	switch shared := r.variable("BUILD_SHARED_LIBS").holds(); {
	case program:
		kind = list(string(graph.Executable))
	case kind == nil:
		kind = slices.DeleteFunc(value{{string(graph.SharedLibrary), shared}, {string(graph.StaticLibrary), shared.Not()}}, func(i item) bool { return i.is == no })
	}
	r.set(target, Type, kind)
	r.set(target, sourceDir, list(r.sourcePath(".")))
	r.add(target, Sources, r.rooted(Sources, sources))
	for _, property := range []string{Libraries, LinkOptions, Options} {
		r.add(target, property, r.directory.get(property))
	}
	r.set(target, ExportAll, r.variable("CMAKE_"+ExportAll))
	if program {
		r.set(target, EnableExports, r.variable("CMAKE_"+EnableExports))
	}
	r.add(r.directory, made, list(name))
}

var linkerFlags = map[graph.Type]string{
	graph.Executable: "CMAKE_EXE_LINKER_FLAGS", graph.SharedLibrary: "CMAKE_SHARED_LINKER_FLAGS", graph.ModuleLibrary: "CMAKE_MODULE_LINKER_FLAGS",
}

// closeDirectory gives its targets what counts as it stands at the end.
func (r *run) closeDirectory() {
	for _, name := range r.directory.get(made) {
		target := r.named(name.text)
		r.add(target, Definitions, r.directory.get(Definitions))
		r.add(target, IncludeDirs, r.directory.get(IncludeDirs))
		r.add(target, Options, slices.Concat(r.variable("CMAKE_C_FLAGS"), r.variable("CMAKE_CXX_FLAGS"), target.get("COMPILE_FLAGS")))
		for _, kind := range target.get(Type) {
			if variable := linkerFlags[graph.Type(kind.text)]; variable != "" {
				r.add(target, LinkOptions, slices.Concat(r.variable(variable), r.variable(variable+"_"+strings.ToUpper(r.plan.Config))))
			}
		}
	}
}
