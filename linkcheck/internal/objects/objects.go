// Package objects gives the object of each source file, with the evidence that it is the one that the
// next build will link. No other package judges whether a file is up to date.
package objects

import (
	"errors"
	"io/fs"
	"regexp"

	"linkgraph/graph/build"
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
	// Stale: a source or header changed after the object was made.
	Stale
	// Reflagged: its inputs are unchanged, but its options are not.
	Reflagged
	// Unrecorded: it is newer than its source, but the build tool does not know how it was made.
	Unrecorded
	// Current: the present command made it from the present inputs.
	Current
)

// NotCompiled is the Reason of an object that was never made.
const NotCompiled = "not compiled yet"

// Proves reports whether any verdict may rest on the object.
func (e Evidence) Proves() bool { return e.Kind >= Current }

// Set holds the objects of one plan. It is safe for concurrent use.
type Set struct {
	plan    *build.Plan
	store   *objfile.Store
	options Options
	// Steps are the custom commands, which can change what is compiled and linked.
	Steps *Steps
	// Scanner reads sources, for what no object can say.
	Scanner *sourcescan.Scanner

	evidence    memo.Table[*build.Unit, Evidence]
	edited      memo.Table[*build.Product, string]
	headerLists memo.Table[*build.Unit, []string]
	sourceFiles memo.Table[string, sourceFile]
	overlay     map[string]string // by canonical path
}

// Options say how to judge.
type Options struct {
	// Inputs returns the canonical paths of the files that a product's link or archive command reads.
	Inputs func(*build.Product) []string
	// Maker returns the product that makes the file at a canonical path, be it an output or an object, or nil.
	Maker func(path string) *build.Product
	// Unpatched is set when the plan is a trial of a patch to this one.
	Unpatched *build.Plan
}

// New reads no file yet.
func New(plan *build.Plan, store *objfile.Store, options Options) *Set {
	s := &Set{plan: plan, store: store, options: options, overlay: map[string]string{}}
	s.Steps, s.Scanner = newSteps(s), sourcescan.New([]string{plan.SourceDir, plan.BuildDir}, store.Text)
	for path, text := range plan.Overlay {
		s.overlay[store.Canonical(path)] = text
	}
	return s
}

// Open returns a unit's object, or nil if there is none. An error means that it is damaged.
func (s *Set) Open(unit *build.Unit) (*objfile.Object, error) {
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

// Peek is Open for scans of the whole project, which pass over what they cannot read.
func (s *Set) Peek(unit *build.Unit) *objfile.Object {
	object, _ := s.Open(unit)
	return object
}

// Evidence judges a unit's object without reading it.
func (s *Set) Evidence(unit *build.Unit) Evidence {
	return s.evidence.Get(unit, func() Evidence {
		if _, err := s.store.Stat(unit.Object); err != nil {
			return Evidence{Missing, NotCompiled}
		}
		if edited := s.newSearch().inUnit(unit); edited != "" {
			return Evidence{Stale, changed(edited)}
		}
		switch source := s.plan.Relative(unit.Source); s.maker(unit) {
		case build.OtherCommand:
			return Evidence{Reflagged, source + " was compiled with other flags than it has now"}
		case build.Unrecorded:
			return Evidence{Unrecorded, "the build has no record of how " + source + " was compiled"}
		}
		return Evidence{Kind: Current}
	})
}

func changed(what string) string { return what + " changed after the last compile" }

var includesHeaders = regexp.MustCompile(`\.(c|C|cc|cpp|cxx|c\+\+|cu|hip)$`)

// maker counts an object as unrecorded if its headers are, since any of them may have changed.
func (s *Set) maker(unit *build.Unit) build.Maker {
	maker := s.plan.History.CompiledBy(unit)
	if maker == build.SameCommand && includesHeaders.MatchString(unit.Source) && len(s.headers(unit)) == 0 {
		return build.Unrecorded
	}
	return maker
}

func (s *Set) headers(unit *build.Unit) []string {
	return s.headerLists.Get(unit, func() []string {
		headers, _ := s.plan.History.Headers(unit)
		return headers
	})
}

// Configured returns the text that the next configure run will put at a canonical path, if the tree lacks it.
func (s *Set) Configured(path string) (string, bool) {
	text, ok := s.overlay[path]
	return text, ok
}
