package loader

import "linkgraph/linkcheck/internal/objfile"

// Process is the outcome of a load. The real loader stops at the first failure; this lists them all.
type Process struct {
	// Objects is in load order, the root first. The interpreter stands where it is first needed.
	Objects []*Object
	Missing []Missing
	// Unresolved is filled even when libraries or versions are missing, and is empty when Partial.
	Unresolved []Unresolved
	Versions   []MissingVersion
	// MissingInterpreter is the program's interpreter, if that is absent or cannot run it.
	MissingInterpreter string
	// NotPreloaded lists the preloads that were not found.
	NotPreloaded []string
	// Partial is set when some object is Module.Partial.
	Partial bool
	// NoLoader is set when the file system has no usable loader for the root, be it program or library.
	NoLoader bool
	// Inherited counts the Objects that were there before a Dlopen. Failures are listed for the rest only.
	Inherited int

	state *load // nil for a static program
}

// Object is a loaded file.
type Object struct {
	// Path is spelled as the loader found it, so it may hold symbolic links and "..".
	Path string
	// Name is the DT_NEEDED entry that it answered.
	Name   string
	Module *objfile.Module
	// Parent is the first object that needed it.
	Parent *Object
	Found  Place
	// Opaque is set if its own needs were not followed.
	Opaque bool

	file *candidate
}

// Rule says why the loader looked in a place.
type Rule string

// The rules.
const (
	RPath       Rule = "RPATH"
	LibraryPath Rule = "LD_LIBRARY_PATH"
	RunPath     Rule = "RUNPATH"
	Cache       Rule = "ld.so.cache"
	Default     Rule = "default"
	// Path is a name with a slash, which is opened without a search.
	Path Rule = "path"
	// Interpreter is a name that the loader answers with itself.
	Interpreter Rule = "interpreter"
	// StandIn is a file that the loader would not find, offered by Options.StandIn.
	StandIn Rule = "stand-in"
)

// SkippedOutside is the Place.Skipped of a file that Options.Outside rules out.
const SkippedOutside = "is outside the artifact"

// Place is somewhere that the loader looked.
type Place struct {
	// Dir is the cache file itself when ld.so.cache has no entry for the name.
	Dir  string
	Rule Rule
	// Owner is the object whose RPATH or RUNPATH lists Dir.
	Owner *Object
	// Skipped says why a file there did not count.
	Skipped string
}

// Missing is a library that could not be loaded.
type Missing struct {
	Name string
	// By lists the objects whose search failed. A later object may still find the name by its own paths.
	By []*Object
	// Tried is the search of By[0].
	Tried []Place
	// Fatal gives the path and the fault of the unusable file at which that search stopped, if it did.
	Fatal string
	// StandIn is the object that was loaded in its place, if any.
	StandIn *Object
}

// Unresolved is a strong import that a relocation uses and nothing defines, as under LD_BIND_NOW.
type Unresolved struct {
	By     *Object
	Symbol objfile.Symbol
}

// MissingVersion says that By needs a version node that In lacks.
type MissingVersion struct {
	By, In  *Object
	Version string
	// Symbols lists By's imports of that version.
	Symbols []string
}
