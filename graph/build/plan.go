// Package build describes what building a project does. It holds data, and does no I/O.
package build

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
)

// Plan is what the next build of a tree will do. All paths are absolute.
type Plan struct {
	SourceDir, BuildDir string
	Config              string
	CMakeVersion        string
	// CrossCompiling is set when the outputs are not meant to run on this machine.
	CrossCompiling bool
	// ForWindows is set for a MinGW tree.
	ForWindows bool
	Graph      *graph.Graph
	// Products has one entry for each target that compiles or links something.
	Products []*Product
	// Calls lists the executed commands that set flags, options and properties. It is empty without a trace.
	Calls []Call
	// Listfiles are those that CMake ran. It is empty without a trace.
	Listfiles []string
	// Options are the project's Boolean options that can be set in this configuration. It is empty without a trace.
	Options []Option
	// Unused names the variables that a variant was given and that CMake never read.
	Unused []string
	// Cache holds the entries of CMakeCache.txt.
	Cache map[string]string
	// Env holds the NAME=value entries that the tree's preset puts over the environment of its tools.
	Env []string
	// Externals are the projects that ExternalProject_Add builds in trees of their own.
	Externals []External
	// Overlay holds, by path, the text that the next configure run will give each file of which the
	// tree has no copy or another: configured headers, unity sources, version scripts.
	Overlay map[string]string
	// Absent lists the files that the tree's own configuration generated and this one, which is another, does not.
	Absent []string
	// Caveats say what was inferred or is out of date.
	Caveats []string
	// Stale is set when the listfiles changed and CMake could not be run again.
	Stale   bool
	History History
}

// Call is one executed CMake command, with variables expanded.
type Call struct {
	Args  []string
	Stack graph.Stack // never empty; the first frame names the command
}

// Option is a Boolean cache variable that the project offers.
type Option struct {
	Name    string
	On      bool
	Defined graph.Stack
}

// Product is what building one target does.
type Product struct {
	Target *graph.Target
	Output string // empty for an object library
	// NameLink is the unversioned symbolic link to Output, if the build makes one.
	NameLink string
	// ImportLibrary is the file through which others link a DLL. A program has one only if it exports something.
	ImportLibrary string
	// Link is nil for archives and object libraries, and when Unreadable is set.
	Link *Command
	// ResponseFiles are the project's own that were expanded into Link.
	ResponseFiles []string
	// Unreadable says why the link command could not be read.
	Unreadable string
	// Doubt says why the next build may run other commands than these. It is empty if it will not.
	Doubt   string
	Members []string // the object files of an archive
	// Indexer writes an archive's index when given its path: ranlib, or ar with "s".
	Indexer []string
	Units   []*Unit
	// Resources are the objects that windres makes. They hold no symbols, and so are no Units.
	Resources []string
	// ArchivesObjects is set if the build links an archive of the objects that Link has under --whole-archive.
	ArchivesObjects bool
	// AfterCustomStep is set when a custom target runs first, and so may make some of its inputs.
	AfterCustomStep bool
	InstallDirs     []string // as written: relative ones start at the install prefix
}

// Files lists Output and the other files that its command makes.
func (p *Product) Files() []string {
	return slices.DeleteFunc([]string{p.Output, p.NameLink, p.ImportLibrary}, func(path string) bool { return path == "" })
}

// Command runs the compiler driver. Response files are expanded and launchers removed.
type Command struct {
	Dir      string
	Launcher []string
	Args     []string // the driver comes first
}

// Unit is one source file and the object it compiles to.
type Unit struct {
	Source, Object string
	Language       string
	// Flags, Defines and IncludeDirs are empty when the tree has no file-API reply.
	Flags, Defines, IncludeDirs []string
	// Precompiled makes the header that the unit includes first. It is nil if there is none.
	Precompiled *Unit
}

// External is a project that the build configures and builds in a tree of its own.
type External struct {
	Name                string
	SourceDir, BuildDir string
	// StampDir holds the files that mark its steps as done, such as NAME-configure.
	StampDir string
	Defined  graph.Stack
}

// Relative returns path relative to the source directory if it lies inside, and unchanged otherwise.
func (p *Plan) Relative(path string) string {
	if rest, ok := strings.CutPrefix(filepath.Clean(path), p.SourceDir+"/"); ok && p.SourceDir != "" {
		return rest
	}
	return path
}
