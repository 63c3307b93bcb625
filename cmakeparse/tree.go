// Package cmakeparse reads a CMake build tree: its target graph and the commands that link each target.
package cmakeparse

import (
	"context"

	"linkgraph/graph"
	"linkgraph/graph/build"
)

// Options say which tree to read and how.
type Options struct {
	BuildDir string
	// Config picks a configuration of a multi-config tree. Empty means the tree's default.
	Config string
	// NoConfigure forbids running CMake.
	NoConfigure bool
	// Notify receives one line when CMake is about to run. It may be nil.
	Notify func(message string)
	// Texts holds the staged text of files, which is read in place of the disk. The paths are absolute,
	// with no symbolic links.
	Texts map[string]string
}

// Tree is what the next build of a tree will do. All paths are absolute. Plan gives the rest of what was read.
type Tree struct {
	SourceDir, BuildDir string
	Config              string
	CMakeVersion        string
	// CrossCompiling is set when the outputs are not meant to run on this machine.
	CrossCompiling bool
	Graph          *graph.Graph
	// Products has one entry for each target that compiles or links something.
	Products []*Product
	// Calls lists the executed commands that set flags, options and properties. It is empty without a trace.
	Calls []Call
	// Caveats say what was inferred or is out of date.
	Caveats []string
	// Stale is set when the listfiles changed and CMake could not be run again.
	Stale bool

	read build.Plan
}

// Call is one executed CMake command, with variables expanded.
type Call struct {
	Args  []string
	Stack graph.Stack // never empty; the first frame names the command
}

// Product is what building one target does.
type Product struct {
	Target *graph.Target
	Output string // empty for an object library
	// NameLink is the unversioned symbolic link to Output, if the build makes one.
	NameLink string
	// Link is nil for archives and object libraries, and when Unreadable is set.
	Link *Command
	// ResponseFiles are the project's own that were expanded into Link.
	ResponseFiles []string
	// Unreadable says why the link command could not be read.
	Unreadable string
	Members    []string // the object files of an archive
	Units      []*Unit
	// AfterCustomStep is set when a custom target runs first, and so may make some of its inputs.
	AfterCustomStep bool
	InstallDirs     []string // as written: relative ones start at the install prefix

	read *build.Product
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

	read *build.Unit
}

// Generation is the custom command that makes a file.
type Generation build.Generation

// Load reads a build tree, and writes nothing there or in the sources. If it has no current record of a
// configure run, it runs the tree's CMake on a private copy.
func Load(ctx context.Context, options Options) (*Tree, error) {
	tree, err := openTree(options.BuildDir)
	if err != nil {
		return nil, err
	}
	if err := tree.chooseConfig(options.Config); err != nil {
		return nil, err
	}
	l := &loader{tree: tree, options: options}
	if len(options.Texts) > 0 {
		return treeOf(l.loadReplaced(ctx))
	}
	return treeOf(l.load(ctx))
}

// Relative is build.Plan.Relative.
func (t *Tree) Relative(path string) string {
	return (&build.Plan{SourceDir: t.SourceDir}).Relative(path)
}

// CacheValue returns an entry of CMakeCache.txt.
func (t *Tree) CacheValue(name string) string { return t.read.Cache[name] }

// CacheVariableFor is build.Plan.CacheVariableFor.
func (t *Tree) CacheVariableFor(path string) (name, rest string) {
	return t.read.CacheVariableFor(path)
}

// CMakeAtLeast is build.Plan.CMakeAtLeast.
func (t *Tree) CMakeAtLeast(version string) bool {
	return build.CompareVersions(t.CMakeVersion, version) >= 0
}

// Headers is build.History.Headers.
func (t *Tree) Headers(u *Unit) ([]string, bool) { return t.read.History.Headers(u.plan()) }

// FlagsChanged reports whether the unit's object is known to have been compiled with other flags.
func (t *Tree) FlagsChanged(u *Unit) bool {
	return t.read.History.CompiledBy(u.plan()) == build.OtherCommand
}

// LinkedAsPlanned is build.History.LinkedAsPlanned.
func (t *Tree) LinkedAsPlanned(p *Product) bool { return t.read.History.LinkedAsPlanned(p.plan()) }

// Generated is build.History.Generated.
func (t *Tree) Generated(path string) (Generation, bool) {
	made, ok := t.read.History.Generated(path)
	return Generation(made), ok
}

// Watched is build.History.Watched.
func (t *Tree) Watched() []string { return t.read.History.Watched() }
