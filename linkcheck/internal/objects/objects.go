// Package objects gives the object of each source file, with the evidence that it is the one that the
// next build will link. No other package judges whether a file is up to date.
package objects

import (
	"errors"
	"io/fs"
	"sync"
	"syscall"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/compiler"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/sourcescan"
)

// Evidence says where an object's symbols come from. The zero value is the weakest.
type Evidence struct {
	Kind Kind
	// Reason says why the object proves nothing. It is empty if it does.
	Reason string
}

// Kind is a kind of evidence.
type Kind uint8

// The kinds, weakest first.
const (
	// Missing: there is no object.
	Missing Kind = iota
	// Broken: the source does not compile.
	Broken
	// Stale: a source or header changed after the object was made.
	Stale
	// Reflagged: its inputs are unchanged, but its options are not.
	Reflagged
	// Unrecorded: it is newer than its source, but the build tool does not know how it was made.
	Unrecorded
	// Borrowed: it was made with other options that seldom change a symbol. It supports a pass, and no failure.
	Borrowed
	// Compiled: linkgraph has just compiled it, with the tree's own command.
	Compiled
	// Cached: the tree's object or one in the cache was made from the same text, by the same compiler and options.
	Cached
	// Current: the present command made it from the present inputs.
	Current
)

// NotCompiled is the Reason of an object that was never made.
const NotCompiled = "not compiled yet"

// Excluded is the Reason of an object that another configuration lacks, and that neither its default build nor
// the user's would make.
const Excluded = "it is outside the default build; name it, or pass --compile all"

// Proves reports whether a verdict may rest on the object.
func (e Evidence) Proves() bool { return e.Kind >= Borrowed }

// Set holds the objects of one plan. It is safe for concurrent use.
type Set struct {
	plan    *build.Plan
	store   *objfile.Store
	options Options
	// Steps are the custom commands, which can change what is compiled and linked.
	Steps *Steps
	// Scanner reads sources, for what no object can say.
	Scanner *sourcescan.Scanner

	tree   *tree
	edited memo.Table[*build.Product, string]

	// Refresh sets the fields below.
	refreshed map[*build.Unit]outcome
	// superseded holds the canonical paths of the tree's objects that the next build will replace with others.
	superseded map[string]bool
	volatile   bool
	background sync.WaitGroup
}

// Options say how to judge.
type Options struct {
	// Inputs returns the canonical paths of the files that a product's link or archive command reads.
	Inputs func(*build.Product) []string
	// Maker returns the product that makes the file at a canonical path, be it an output or an object, or nil.
	Maker func(path string) *build.Product
	// Unpatched is set when the plan is a trial of a patch to this one.
	Unpatched *build.Plan
	// Base is set when the plan is another configuration of this one. Then objects may be borrowed, except for
	// the targets named in Exact.
	Base  *build.Plan
	Exact map[string]bool
	// Wanted holds the names of the targets whose sources may be compiled. Nil means all.
	Wanted map[string]bool
	// Compiler is nil if only the tree's own objects count.
	Compiler *Compiler
}

// New reads no file yet.
func New(plan *build.Plan, store *objfile.Store, options Options) *Set {
	t := newTree(plan, store, options)
	s := &Set{
		plan: plan, store: store, options: options, tree: t, Steps: t.steps,
		refreshed: map[*build.Unit]outcome{}, superseded: map[string]bool{},
	}
	s.Scanner = sourcescan.New([]string{plan.SourceDir, plan.BuildDir}, s.Read)
	return s
}

// Volatile reports whether another run could find better evidence with no file changed.
func (s *Set) Volatile() bool { return s.volatile }

// CompileError returns nil unless the unit's evidence is Broken.
func (s *Set) CompileError(unit *build.Unit) *compiler.Error { return s.refreshed[unit].err }

// Open returns a unit's object, or nil if there is none. An error means that it is damaged.
func (s *Set) Open(unit *build.Unit) (*objfile.Object, error) {
	if better := s.refreshed[unit]; better.object != nil || better.err != nil {
		return better.object, nil
	}
	file, err := s.store.Open(unit.Object)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	object, err := objfile.AsObject(unit.Object, file, err)
	// The project's own object cannot be a wrong input on the line, which is what a FormatError stands for.
	if format, ok := errors.AsType[*objfile.FormatError](err); ok {
		return nil, errors.New(format.Error())
	}
	return object, err
}

// FromTree reports whether Open reads the file that the build made, and not what linkgraph compiled.
func (s *Set) FromTree(unit *build.Unit) bool {
	better := s.refreshed[unit]
	return better.object == nil && better.err == nil
}

// Peek is Open for scans of the whole project, which pass over what they cannot read.
func (s *Set) Peek(unit *build.Unit) *objfile.Object {
	object, _ := s.Open(unit)
	return object
}

// Evidence judges a unit's object without reading it.
func (s *Set) Evidence(unit *build.Unit) Evidence {
	if better, ok := s.refreshed[unit]; ok {
		return better.Evidence
	}
	return s.tree.inTree(unit)
}

// Configured returns the text that the next configure run will put at a canonical path, if the tree lacks it.
func (s *Set) Configured(path string) (string, bool) {
	text, ok := s.tree.overlay[path]
	return text, ok
}

// Text returns a source or header as the next build will find it, or "" if it cannot be read.
func (s *Set) Text(path string) string {
	text, _ := s.Read(path)
	return text
}

// Read is Text for a caller that tells an empty file from one that cannot be read.
func (s *Set) Read(path string) (string, error) {
	canonical := s.store.Canonical(path)
	if text, configured := s.Configured(canonical); configured {
		return text, nil
	}
	if s.tree.absent[canonical] {
		return "", &fs.PathError{Op: "open", Path: path, Err: syscall.ENOENT}
	}
	return s.store.Text(path)
}

// OfOtherConfiguration reports whether the plan has other settings than the tree that was built.
func (s *Set) OfOtherConfiguration() bool {
	return s.options.Base != nil && s.options.Base.History != s.plan.History
}

// DefinedBefore reports whether the tree's object of a unit has a definition that its next one will lack.
func (s *Set) DefinedBefore(unit *build.Unit, symbol string) bool {
	next := s.refreshed[unit].object
	if next == nil || next.Definition(symbol) != nil {
		return false
	}
	file, _ := s.store.Open(unit.Object)
	old, ok := file.(*objfile.Object)
	return ok && old.Definition(symbol) != nil
}

// FoundBefore returns the path at which the unit's last compile found a header, or "".
func (s *Set) FoundBefore(unit *build.Unit, header string) string {
	return s.tree.foundBefore(unit, header)
}
