package plantest

import "linkgraph/graph"

// Target describes one target of a project.
type Target struct {
	name    string
	kind    graph.Type
	objects []string
	// file is set for a prebuilt library: its path in the source folder.
	file                  string
	imported, noIndex     bool
	links, options, flags []string
}

// Static is an archive with a source and an object for each description. A description lists symbols:
// "f" defines f, ">f" calls it, and "&f" takes its address as code that is not position-independent does.
// "weak:", "hidden:" or "static:" may come first.
func Static(name string, objects ...string) Target {
	return Target{name: name, kind: graph.StaticLibrary, objects: objects}
}

// Shared is a shared library. Its objects are described as for Static.
func Shared(name string, objects ...string) Target {
	return Target{name: name, kind: graph.SharedLibrary, objects: objects}
}

// Objects is an object library.
func Objects(name string, objects ...string) Target {
	return Target{name: name, kind: graph.ObjectLibrary, objects: objects}
}

// App is the program app. Its first object defines main too.
func App(first string, more ...string) Target {
	return Target{name: "app", kind: graph.Executable, objects: append([]string{"main " + first}, more...)}
}

// Prebuilt is a library in the source folder that no target stands for. If its file is not an archive,
// name is its SONAME.
func Prebuilt(name, file, symbols string) Target {
	return Target{name: name, file: file, objects: []string{symbols}}
}

// Imported gives a prebuilt library a target.
func (t Target) Imported() Target {
	t.imported = true
	return t
}

// WithoutIndex leaves the index out of a prebuilt archive.
func (t Target) WithoutIndex() Target {
	t.noIndex = true
	return t
}

// Links adds edges. Each is PRIVATE unless it is written as "PUBLIC net".
func (t Target) Links(items ...string) Target {
	t.links = items
	return t
}

// LinkOptions come before the objects, and are the linker's own. $SRC stands for the source folder.
func (t Target) LinkOptions(options ...string) Target {
	t.options = options
	return t
}

// CompileOptions are recorded for each source. They do not change its object.
func (t Target) CompileOptions(flags ...string) Target {
	t.flags = flags
	return t
}
