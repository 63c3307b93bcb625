// Package cmakeparse reads a CMake build tree: its target graph and the commands that link each target.
package cmakeparse

import (
	"context"
	"path/filepath"
	"strings"

	"linkgraph/cmakeparse/internal/genex"
	"linkgraph/graph"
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
}

// Tree is a build tree as CMake last generated it. All paths are absolute.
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

	cache   cache
	files   *files
	history history

	generators generators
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

	step step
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

	step step
}

// Load reads a build tree, first running its CMake once if what it wrote is missing or out of date.
func Load(ctx context.Context, options Options) (*Tree, error) {
	files := newFiles("")
	tree, err := openTree(files, options.BuildDir)
	if err != nil {
		return nil, err
	}
	unlock, err := lockTree(ctx, tree.BuildDir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := tree.load(ctx, options); err != nil {
		return nil, err
	}
	return tree, nil
}

// Watched returns the files whose change could make this Tree out of date.
func (t *Tree) Watched() []string { return t.files.watchedPaths() }

// Relative returns path relative to the source directory if it lies inside, and unchanged otherwise.
func (t *Tree) Relative(path string) string {
	if rest, ok := strings.CutPrefix(filepath.Clean(path), t.SourceDir+"/"); ok {
		return rest
	}
	return path
}

// CMakeAtLeast reports whether the tree's CMake has this version or a later one.
func (t *Tree) CMakeAtLeast(version string) bool {
	return genex.CompareVersions(t.CMakeVersion, version) >= 0
}
