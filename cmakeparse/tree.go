// Package cmakeparse reads a CMake build tree: its target graph and the commands that link each target.
package cmakeparse

import (
	"context"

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
}

// Tree is a build tree's plan, with shorthands for what its History and Cache hold.
type Tree build.Plan

// The parts of a Tree.
type (
	// Call is one executed CMake command, with variables expanded.
	Call = build.Call
	// Product is what building one target does.
	Product = build.Product
	// Command runs the compiler driver.
	Command = build.Command
	// Unit is one source file and the object it compiles to.
	Unit = build.Unit
	// Generation is the custom command that makes a file.
	Generation = build.Generation
)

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
	return (&loader{tree: tree, options: options}).load(ctx)
}

// Plan returns the same data, not a copy.
func (t *Tree) Plan() *build.Plan { return (*build.Plan)(t) }

// Relative is build.Plan.Relative.
func (t *Tree) Relative(path string) string { return t.Plan().Relative(path) }

// CacheValue returns an entry of CMakeCache.txt.
func (t *Tree) CacheValue(name string) string { return t.Cache[name] }

// CacheVariableFor is build.Plan.CacheVariableFor.
func (t *Tree) CacheVariableFor(path string) (name, rest string) {
	return t.Plan().CacheVariableFor(path)
}

// CMakeAtLeast is build.Plan.CMakeAtLeast.
func (t *Tree) CMakeAtLeast(version string) bool { return t.Plan().CMakeAtLeast(version) }

// Headers is build.History.Headers.
func (t *Tree) Headers(u *Unit) ([]string, bool) { return t.History.Headers(u) }

// FlagsChanged reports whether the unit's object is known to have been compiled with other flags.
func (t *Tree) FlagsChanged(u *Unit) bool { return t.History.CompiledBy(u) == build.OtherCommand }

// LinkedAsPlanned is build.History.LinkedAsPlanned.
func (t *Tree) LinkedAsPlanned(p *Product) bool { return t.History.LinkedAsPlanned(p) }

// Generated is build.History.Generated.
func (t *Tree) Generated(path string) (Generation, bool) { return t.History.Generated(path) }

// Watched is build.History.Watched.
func (t *Tree) Watched() []string { return t.History.Watched() }
