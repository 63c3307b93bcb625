package trace

import (
	"maps"
	"slices"
	"strings"

	"linkgraph/cmakeparse/internal/genex"
	"linkgraph/graph"
)

const (
	ownProperty       = "LINK_LIBRARIES"
	interfaceProperty = "INTERFACE_LINK_LIBRARIES"
	directProperty    = "INTERFACE_LINK_LIBRARIES_DIRECT"
)

// entry is one item of a link property. A PUBLIC item is one entry that two properties share.
type entry struct {
	text    string
	written string
	call    *Call
	// private is set when the entry is in an archive's interface only because of a PRIVATE call.
	private bool
}

type target struct {
	*graph.Target
	dir        int
	links      map[string][]*entry
	properties map[string]string
}

type directory struct {
	imported map[string]*target
	links    []*entry // from link_libraries()
}

type replay struct {
	trace   *Trace
	dirs    []*directory
	global  map[string]*target
	targets []*target
}

// Import is an imported target that no command defines.
type Import struct {
	Target graph.Target
	Items  []ImportedItem
}

// ImportedItem is one item of an Import's link interface.
type ImportedItem struct {
	Name     string
	LinkOnly bool
}

// addImport makes it global, since the trace does not say when it came.
func (r *replay) addImport(imported Import) {
	if r.global[imported.Target.Name] != nil || len(r.dirs) == 0 {
		return
	}
	t := &target{Target: &imported.Target, links: map[string][]*entry{}, properties: map[string]string{}}
	for _, item := range imported.Items {
		e := &entry{text: item.Name, written: item.Name, call: &Call{Stack: t.Defined}}
		if item.LinkOnly {
			e.text = "$<LINK_ONLY:" + item.Name + ">"
		}
		t.links[interfaceProperty] = append(t.links[interfaceProperty], e)
	}
	r.global[t.Name], r.targets = t, append(r.targets, t)
}

func run(trace *Trace, imports []Import) *replay {
	r := &replay{trace: trace, global: map[string]*target{}}
	r.enterDirs(0)
	for _, imported := range imports {
		r.addImport(imported)
	}
	for i := range trace.Calls {
		r.enterDirs(i)
		call := &trace.Calls[i]
		if call.Dir < 0 || call.Dir >= len(r.dirs) || len(call.Stack) == 0 {
			continue
		}
		switch args := genex.Split(call.Args); builtin(call.Stack[0].Command) {
		case "add_library", "add_executable":
			r.define(call, args)
		case "target_link_libraries":
			r.linkTarget(call, args)
		case "link_libraries":
			r.dirs[call.Dir].links = append(r.dirs[call.Dir].links, entries(call, args)...)
		case "set_target_properties":
			r.setTargetProperties(call)
		case "set_property":
			r.setProperty(call, args)
		}
	}
	return r
}

// enterDirs opens the directories entered before a call. Each starts with a copy of its parent's
// imported targets and link_libraries().
func (r *replay) enterDirs(call int) {
	for len(r.dirs) < len(r.trace.Dirs) && r.trace.Dirs[len(r.dirs)].Start <= call {
		dir := &directory{imported: map[string]*target{}}
		if parent := r.trace.Dirs[len(r.dirs)].Parent; parent >= 0 && parent < len(r.dirs) {
			dir.imported, dir.links = maps.Clone(r.dirs[parent].imported), slices.Clone(r.dirs[parent].links)
		}
		r.dirs = append(r.dirs, dir)
	}
}

func (r *replay) find(name string, dir int) *target {
	if t := r.dirs[dir].imported[name]; t != nil {
		return t
	}
	return r.global[name]
}

var libraryTypes = map[string]graph.Type{
	"STATIC": graph.StaticLibrary, "SHARED": graph.SharedLibrary, "MODULE": graph.ModuleLibrary,
	"OBJECT": graph.ObjectLibrary, "INTERFACE": graph.InterfaceLibrary, "UNKNOWN": graph.UnknownLibrary,
}

func (r *replay) define(call *Call, args []string) {
	if len(args) == 0 {
		return
	}
	name := args[0]
	if len(args) == 3 && args[1] == "ALIAS" {
		if t := r.find(args[2], call.Dir); t != nil {
			t.Aliases = append(t.Aliases, name)
			r.register(name, t, call.Dir, r.global[t.Name] == t)
		}
		return
	}
	if r.trace.Rough && strings.HasPrefix(call.Stack[0].Command, "_") && r.find(name, call.Dir) != nil {
		return // the function that replaced the command was taken for it
	}
	t := &target{
		Target: &graph.Target{Name: name, Type: graph.Executable, Dir: r.trace.Dirs[call.Dir].Path, Defined: call.Stack},
		dir:    call.Dir, links: map[string][]*entry{}, properties: map[string]string{},
	}
	keywords := args[1:min(len(args), 5)]
	if builtin(call.Stack[0].Command) == "add_library" {
		t.Type = graph.StaticLibrary // unless the codemodel says that BUILD_SHARED_LIBS was on
		for _, keyword := range keywords {
			if kind, ok := libraryTypes[keyword]; ok {
				t.Type = kind
			}
		}
	}
	t.Imported = slices.Contains(keywords, "IMPORTED")
	if !t.Imported && t.Type != graph.InterfaceLibrary {
		t.links[ownProperty] = slices.Clone(r.dirs[call.Dir].links)
		t.links[interfaceProperty] = slices.Clone(r.dirs[call.Dir].links)
	}
	r.register(name, t, call.Dir, !t.Imported || slices.Contains(keywords, "GLOBAL"))
	r.targets = append(r.targets, t)
}

func (r *replay) register(name string, t *target, dir int, global bool) {
	if global {
		r.global[name] = t
	} else {
		r.dirs[dir].imported[name] = t
	}
}

var scopeKeywords = map[string]graph.Visibility{
	"PRIVATE": graph.Private, "LINK_PRIVATE": graph.Private, "PUBLIC": graph.Public, "LINK_PUBLIC": graph.Public,
	"INTERFACE": graph.Interface, "LINK_INTERFACE_LIBRARIES": graph.Interface,
}

func (r *replay) linkTarget(call *Call, args []string) {
	if len(args) < 2 {
		return
	}
	t := r.find(args[0], call.Dir)
	if t == nil {
		return
	}
	if _, keyword := scopeKeywords[args[1]]; !keyword || args[1] == "LINK_INTERFACE_LIBRARIES" {
		t.PlainSignature = true
	}
	scope := graph.Public
	for _, e := range entries(call, args[1:]) {
		if next, ok := scopeKeywords[e.text]; ok {
			scope = next
			continue
		}
		e.private = scope == graph.Private
		if scope != graph.Interface {
			t.links[ownProperty] = append(t.links[ownProperty], e)
		}
		t.links[interfaceProperty] = append(t.links[interfaceProperty], e)
	}
}

var configKeywords = map[string]string{"debug": "$<CONFIG:Debug>", "optimized": "$<NOT:$<CONFIG:Debug>>", "general": "1"}

func entries(call *Call, items []string) []*entry {
	var found []*entry
	for i := 0; i < len(items); i++ {
		if strings.HasPrefix(items[i], "::@") {
			continue // a directory marker, copied out of another property
		}
		e := &entry{text: items[i], written: items[i], call: call}
		if condition, ok := configKeywords[items[i]]; ok && i+1 < len(items) {
			i++
			e.text, e.written = "$<"+condition+":"+items[i]+">", items[i]
		}
		found = append(found, e)
	}
	return found
}

func (r *replay) setTargetProperties(call *Call) {
	// The trace does not show quotes. A list in a value's place is taken as quoted, if the pairs then add up.
	var args []string
	at := -1
	for _, arg := range call.Args {
		if at >= 0 && (len(args)-at)%2 == 0 {
			args = append(args, arg)
			continue
		}
		args = append(args, genex.Split([]string{arg})...)
		at = slices.Index(args, "PROPERTIES")
	}
	if at < 0 {
		return
	}
	if (len(args)-at)%2 == 0 {
		args = genex.Split(args)
	}
	for _, name := range args[:at] {
		for i := at + 1; i+1 < len(args); i += 2 {
			r.assign(call, name, args[i], genex.Split(args[i+1:i+2]), false)
		}
	}
}

func (r *replay) setProperty(call *Call, args []string) {
	at := slices.Index(args, "PROPERTY")
	if at < 1 || at+1 == len(args) || args[0] != "TARGET" {
		return
	}
	appends := args[at-1] == "APPEND" || args[at-1] == "APPEND_STRING"
	for _, name := range args[1:at] {
		r.assign(call, name, args[at+1], args[at+2:], appends)
	}
}

func (r *replay) assign(call *Call, name, property string, values []string, appends bool) {
	t := r.find(name, call.Dir)
	if t == nil {
		return
	}
	if !appends {
		delete(t.links, property)
		delete(t.properties, property)
	}
	if property == "IMPORTED_GLOBAL" {
		r.global[t.Name] = t
	}
	if property == ownProperty || property == interfaceProperty || property == directProperty ||
		strings.HasPrefix(property, "IMPORTED_LINK_INTERFACE_LIBRARIES") {
		t.links[property] = append(t.links[property], entries(call, values)...)
		return
	}
	t.properties[property] = strings.TrimPrefix(t.properties[property]+";"+strings.Join(values, ";"), ";")
}
