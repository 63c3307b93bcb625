package lookup

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/memo"
)

// Names of properties. ForUsers comes before one that a target passes on.
const (
	IncludeProperty = "INCLUDE_DIRECTORIES"
	SystemProperty  = "SYSTEM_INCLUDE_DIRECTORIES"
	SourcesProperty = "SOURCES"
	ForUsers        = "INTERFACE_"
)

var propertyOf = map[string]string{
	"target_include_directories": IncludeProperty, "target_compile_definitions": "COMPILE_DEFINITIONS",
	"target_compile_options": "COMPILE_OPTIONS", "target_compile_features": "COMPILE_FEATURES",
	"target_precompile_headers": "PRECOMPILE_HEADERS", "target_sources": SourcesProperty,
	"target_link_options": "LINK_OPTIONS", "target_link_directories": "LINK_DIRECTORIES",
}

// Declarations are what the listfiles say of targets, apart from their edges. Targets go by name,
// since each directory that finds a package imports its own copy.
type Declarations struct {
	Properties map[string]map[string][]string
	// Shipped targets are installed or exported. The properties of Inspected ones are read by others.
	Shipped, Inspected map[string]bool
	// CustomSteps holds the arguments of every custom command and target.
	CustomSteps string
	// ImplicitDirs is set if targets may pass on include directories that no command names.
	ImplicitDirs bool
}

var propertyRead = memo.Regexp(`\$<TARGET_PROPERTY:([^,<>]+),`)

// ReadDeclarations replays the commands that set properties.
func ReadDeclarations(tree *build.Plan) Declarations {
	const implicit = "CMAKE_INCLUDE_CURRENT_DIR_IN_INTERFACE"
	d := Declarations{
		Properties: map[string]map[string][]string{}, Shipped: map[string]bool{}, Inspected: map[string]bool{},
		ImplicitDirs: tree.Cache[implicit] != "",
	}
	named := func(name string) string {
		if target := tree.Graph.Find(name); target != nil {
			return target.Name
		}
		return name
	}
	var custom strings.Builder
	for _, call := range tree.Calls {
		text := strings.Join(call.Args, ";")
		for _, match := range propertyRead().FindAllStringSubmatch(text, -1) {
			d.Inspected[named(match[1])] = true
		}
		args := splitList(text)
		if len(args) == 0 {
			continue
		}
		switch command := strings.TrimLeft(call.Stack[0].Command, "_"); command {
		case "set":
			d.ImplicitDirs = d.ImplicitDirs || args[0] == implicit
		case "add_custom_command", "add_custom_target":
			custom.WriteString(text + ";")
		case "install", "export":
			if at := slices.Index(args, "TARGETS"); at >= 0 {
				for _, name := range args[at+1:] {
					d.Shipped[named(name)] = true
				}
			}
		case "add_library", "add_executable":
			d.add(args[0], SourcesProperty, rooted(call, args[1:]))
		case "set_property":
			d.setProperty(args)
		case "set_target_properties":
			d.setProperties(call.Args)
		default:
			if property := propertyOf[command]; property != "" {
				d.addScoped(call, property, args)
			}
		}
	}
	d.CustomSteps = custom.String()
	return d
}

// splitList splits a CMake list, leaving generator expressions whole.
func splitList(text string) []string {
	var items []string
	depth, start := 0, 0
	for i := 0; i <= len(text); i++ {
		switch {
		case i == len(text) || text[i] == ';' && depth == 0:
			if i > start {
				items = append(items, text[start:i])
			}
			start = i + 1
		case strings.HasPrefix(text[i:], "$<"):
			depth++
		case text[i] == '>' && depth > 0:
			depth--
		}
	}
	return items
}

// rooted makes paths absolute, as the commands that take them do.
func rooted(call build.Call, paths []string) []string {
	paths = slices.Clone(paths)
	for i, path := range paths {
		if !filepath.IsAbs(path) && !strings.HasPrefix(path, "$<") {
			paths[i] = filepath.Join(filepath.Dir(call.Stack[len(call.Stack)-1].File), path)
		}
	}
	return paths
}

func (d Declarations) add(target, property string, values []string) {
	if d.Properties[target] == nil {
		d.Properties[target] = map[string][]string{}
	}
	for _, value := range values {
		if inner, ok := strings.CutPrefix(value, "$<BUILD_INTERFACE:"); ok && strings.Index(inner, ">") == len(inner)-1 {
			d.add(target, property, splitList(strings.TrimSuffix(inner, ">")))
		} else if filepath.IsAbs(value) {
			d.Properties[target][property] = append(d.Properties[target][property], filepath.Clean(value))
		} else if !strings.HasPrefix(value, "$<INSTALL_INTERFACE:") {
			d.Properties[target][property] = append(d.Properties[target][property], value)
		}
	}
}

func (d Declarations) addScoped(call build.Call, property string, args []string) {
	properties := []string{property}
	var scope graph.Visibility
	for _, arg := range args[1:] {
		switch next := graph.Visibility(arg); {
		case next == graph.Private || next == graph.Public || next == graph.Interface:
			scope = next
			continue
		case scope == "" && arg == "SYSTEM":
			properties = append(properties, SystemProperty)
		}
		values := []string{arg}
		if property == IncludeProperty || property == SourcesProperty {
			values = rooted(call, values)
		}
		for _, name := range properties {
			if scope == graph.Private || scope == graph.Public {
				d.add(args[0], name, values)
			}
			if scope == graph.Interface || scope == graph.Public {
				d.add(args[0], ForUsers+name, values)
			}
		}
	}
}

func (d Declarations) setProperty(args []string) {
	at := slices.Index(args, "PROPERTY")
	if args[0] != "TARGET" || at < 0 || at+1 == len(args) {
		return
	}
	for _, target := range args[1:at] {
		if !strings.HasPrefix(args[at-1], "APPEND") {
			delete(d.Properties[target], args[at+1])
		}
		d.add(target, args[at+1], args[at+2:])
	}
}

func (d Declarations) setProperties(args []string) {
	at := slices.Index(args, "PROPERTIES")
	if at < 0 {
		return
	}
	pairs := args[at+1:]
	// The trace shows no quotes, so a list in a name's place must have been expanded.
	for i := 0; i < len(pairs); i += 2 {
		if parts := splitList(pairs[i]); len(parts) != 1 {
			pairs = slices.Concat(pairs[:i], parts, pairs[i+1:])
			i -= 2
		}
	}
	for _, target := range splitList(strings.Join(args[:at], ";")) {
		for i := 0; i+1 < len(pairs); i += 2 {
			delete(d.Properties[target], pairs[i])
			d.add(target, pairs[i], splitList(pairs[i+1]))
		}
	}
}

// IncludeDirs returns the plain directories that a target passes on.
func (d Declarations) IncludeDirs(t *graph.Target) []string {
	return slices.DeleteFunc(slices.Clone(d.Properties[t.Name][ForUsers+IncludeProperty]), func(dir string) bool { return !IsPlainPath(dir) })
}

// IsPlainPath is false for a generator expression.
func IsPlainPath(value string) bool { return filepath.IsAbs(value) && !strings.Contains(value, "$<") }
