package linker

import (
	"linkgraph/linkcheck/internal/lto"
	"linkgraph/linkcheck/internal/objfile"
)

// Files is the file system as the link will find it. Paths are absolute.
type Files interface {
	// Locate returns the canonical form of a path, and whether a file is there or will be by then.
	Locate(path string) (string, bool)
	// Open takes a path from Locate.
	Open(path string) (objfile.File, error)
	Text(path string) (string, error)
	// ConfiguredDirs returns the directories that ld.so.conf lists under a root.
	ConfiguredDirs(root string) []string
}

// Setting is all that a link depends on besides its command line.
type Setting struct {
	Linker *Identity
	Files  Files
	Getenv func(string) string
	// Index is shared by the links of a tree. It may be nil.
	Index *objfile.Index
	// Rejected holds the spelling of each of the line's Doubtful options that the linker refuses.
	Rejected []string
	// MayAppear reports whether a custom build step could make a missing file, given as candidate paths.
	MayAppear func(candidates []string) bool
	// Unoptimised reports whether an LTO object is known to be compiled without optimisation.
	Unoptimised func(*objfile.Object) bool
	// Optimise returns what the compiler makes of the link's bytecode, or nothing if it cannot be asked. It may be nil.
	Optimise func(*lto.Job) []*objfile.Object
}

// Input is one file that the link read.
type Input struct {
	Path string // canonical
	// Spelled is the path or -l name as the line or script has it.
	Spelled string
	File    objfile.File
	// Script is the linker script that named it, if one did.
	Script string
	// NeededBy is set when GNU ld loaded it only because that input needs it.
	NeededBy *Input
	// Dropped is set for a shared library that --as-needed left out.
	Dropped bool
	// Pulled counts the members taken from an archive.
	Pulled int32

	named    string // where it was found, with symbolic links unresolved
	mode     mode
	position int32
	used     bool
	exports  []objfile.Export // of a .def file
	taken    []bool           // per member; shared by every mention of the archive
}

// Module returns the input's description if it is a shared library.
func (in *Input) Module() *objfile.Module {
	shared, _ := in.File.(*objfile.Module)
	return shared
}

// AsNeeded reports whether --as-needed was in force for the input.
func (in *Input) AsNeeded() bool { return in.mode.asNeeded }

// Place is an input, and the object within it if it is not a shared library. The zero Place is the command line.
type Place struct {
	Input  *Input
	Object *objfile.Object
}

// ProblemKind is a reason for which a linker fails.
type ProblemKind uint8

// The kinds of problem.
const (
	// Undefined: User needs Symbol and nothing provides it. Other is set if an indirect library does.
	Undefined ProblemKind = iota
	// HiddenFromLibrary: User, a library, needs Symbol, which Other defines but the program will not export.
	HiddenFromLibrary
	// Duplicate: User and Other both define Symbol.
	Duplicate
	// NotFound: no file answers to Name. Other is the script that asked for it, if one did.
	NotFound
	// NeededNotFound: User needs the library Name, and warnings are fatal.
	NeededNotFound
	// NotPIC: User has a relocation against Symbol that the output cannot take. Detail is its type.
	NotPIC
	// SharedInStaticLink: User is a shared library.
	SharedInStaticLink
	// VersionScriptMismatch: the script Name and Symbol disagree. Detail says how.
	VersionScriptMismatch
	// BadInput: the file Name cannot be used. Detail says why. If Symbol is set, the file is User,
	// which disagrees with the definition in Other on whether that is thread-local.
	BadInput
	// BadOption: this linker rejects Name.
	BadOption
	// CopiesProtected: User, in a program, needs a fixed address for Symbol, which the library Other protects.
	// Detail is the relocation's type.
	CopiesProtected
	// OutOfRange: User has a 32-bit relocation against static data that lies too far away. Other has the most data,
	// and Detail says how much there is in all.
	OutOfRange
)

// Problem is one reason for which the link fails.
type Problem struct {
	Kind            ProblemKind
	Symbol, Version string
	User, Other     Place
	Name, Detail    string
	Tried           []string
	// Doubt says why the failure is not certain. It is empty if it is.
	Doubt string
}

// MissingNeeded is a DT_NEEDED entry for which GNU ld found no file.
type MissingNeeded struct {
	Name  string
	By    *Input
	Tried []string // directories, in order
}

// Result is the outcome of a link.
type Result struct {
	// Output is predicted even if the link fails, as though its undefined symbols had been mended.
	Output   *objfile.Module
	Problems []Problem
	Inputs   []*Input
	Missing  []MissingNeeded
	// Unmodelled lists options and inputs that could change the verdict.
	Unmodelled []string
	// Partial is set when some inputs are not built yet, so that undefined symbols prove nothing.
	Partial bool
	// ChecksLibraries is set when an input library's undefined symbols fail the link.
	ChecksLibraries bool
	SearchDirs      []string
	// ReadCode is set when the outcome rests on more of an object than its Digest covers.
	ReadCode bool
}
