package replay

import (
	"path/filepath"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
)

// Kind says what fails, or how that is known.
type Kind uint8

// The kinds of failure.
const (
	// ByLinker: the linker fails.
	ByLinker Kind = iota
	// BySources: the linker will probably fail once the sources are compiled.
	BySources
	// ByDriver: the compiler driver rejects the command.
	ByDriver
	// Unanalysed: the link could not be analysed.
	Unanalysed
	// ByLoader: the target links, but will not start or load.
	ByLoader
	// NeedsHost: the program starts only where a driver is installed.
	NeedsHost
	// Underlinked: a library leaves a symbol to whoever loads it.
	Underlinked
	// ByFolder: the program starts only from the build folder.
	ByFolder
	// NotBeside: a Windows program needs a DLL that is neither the system's nor in its folder.
	NotBeside
)

// Failure is one symbol or file on which one target fails. Its Doubt is empty only if it is certain.
type Failure struct {
	linker.Problem
	// Imported is set if the reference is to the symbol's pointer, as dllimport makes it.
	Imported bool
	Link     *Link
	How      Kind
	User     User
	// Origin is the object behind User if that is one of the project's libraries, and otherwise User.
	// Home is the link that Origin is part of, and so the one that should have had a provider.
	Origin User
	Home   *Link
	// Load is set for ByLoader and NeedsHost.
	Load *loader.Failure
	// Mention is where an uncompiled source names the symbol.
	Mention *finding.Location
}

// Phase says when the failure happens.
func (f *Failure) Phase() finding.Phase {
	if f.How == ByLoader || f.How == NeedsHost || f.How == Underlinked || f.How == ByFolder || f.How == NotBeside {
		return finding.Load
	}
	return finding.Link
}

// Severity is Error only for a certain failure.
func (f *Failure) Severity() finding.Severity {
	switch {
	case f.How == NeedsHost:
		return finding.Note
	case f.Doubt != "" || f.How == BySources || f.How == Unanalysed || f.How == Underlinked:
		return finding.Warning
	case f.Load != nil && f.Load.Kind == loader.StubLoaded:
		return finding.Warning
	}
	return finding.Error
}

// Spelled returns Symbol as the linker's message has it.
func (f *Failure) Spelled() string {
	if f.Imported {
		return objfile.ImportPrefix + f.Symbol
	}
	return f.Symbol
}

// LacksSymbol reports whether the failure is a reference with no definition in reach.
func (f *Failure) LacksSymbol() bool { return f.Kind == linker.Undefined && f.Symbol != "" }

// User is the object or shared library that has a reference.
type User struct {
	Path   string
	Target *graph.Target // nil for a file that no target stands for
	Object *objfile.Object
	Module *objfile.Module
}

// UserAt describes a place in a link.
func (r *Result) UserAt(place linker.Place) User {
	if place.Input == nil {
		return User{}
	}
	u := User{Path: place.Input.Path, Object: place.Object, Module: place.Input.Module()}
	if u.Object != nil {
		// An archive's member may have been compiled by an object library.
		if compiled, ok := r.ObjectAt(u.Object.Path); ok {
			u.Target = compiled.Product.Target
			return u
		}
	}
	u.Target = r.Libraries.TargetOf(place.Input)
	return u
}

// LoadedUser describes an object of a process.
func (r *Result) LoadedUser(object *loader.Object) User {
	path, _ := r.Locate(object.Path)
	return User{Path: path, Target: r.TargetAt(path), Module: object.Module}
}

// UserName names the source file behind an object, or else the file itself.
func (r *Result) UserName(u User) string {
	switch {
	case u.Object != nil:
		if compiled, ok := r.ObjectAt(u.Object.Path); ok {
			return r.Plan.Relative(compiled.Unit.Source)
		}
		return filepath.Base(u.Object.Path)
	case u.Path == "":
		return "the link line"
	}
	return r.FileName(u.Path)
}
