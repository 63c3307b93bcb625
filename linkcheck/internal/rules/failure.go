package rules

import (
	"path/filepath"
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/forecast"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
)

// stage says what observed a failure.
type stage uint8

const (
	byLinker stage = iota
	// bySources: the linker will probably fail once the sources are compiled.
	bySources
	// byDriver: the compiler driver rejects the command.
	byDriver
	// byNobody: the link could not be analysed.
	byNobody
	// byLoader: the program links, but will not start.
	byLoader
	// byHost: the program starts only where a driver is installed.
	byHost
	// byLooseEnd: a library leaves a symbol to whoever loads it.
	byLooseEnd
)

// failure is one symbol or file on which one target fails.
type failure struct {
	linker.Problem
	link  *forecast.Link
	stage stage
	user  user
	// origin is the object behind user if that is one of the project's libraries, and otherwise user.
	// home is the link that origin is part of, and so the one that should have had a provider.
	origin  user
	home    *forecast.Link
	process *loader.Process // set for byLoader
	// mention is where an uncompiled source names the symbol.
	mention *finding.Location
}

// user is the object or shared library that has the failing reference.
type user struct {
	path   string
	target *graph.Target // nil for a file that no target stands for
	object *objfile.Object
	shared *objfile.Shared
}

func (f *failure) homeTarget() *graph.Target { return f.home.Target }

// originKey is the same for all the objects of one target.
func (f *failure) originKey() string {
	if f.origin.target != nil {
		return f.origin.target.Name
	}
	return f.origin.path
}

func (f *failure) phase() finding.Phase {
	if f.stage == byLoader || f.stage == byHost || f.stage == byLooseEnd {
		return finding.Load
	}
	return finding.Link
}

func (f *failure) severity() finding.Severity {
	switch {
	case f.stage == byHost:
		return finding.Note
	case f.Doubt != "" || f.stage == bySources || f.stage == byNobody || f.stage == byLooseEnd:
		return finding.Warning
	}
	return finding.Error
}

// lacksSymbol reports whether the failure is a reference with no definition in reach.
func (f *failure) lacksSymbol() bool { return f.Kind == linker.Undefined && f.Symbol != "" }

func (q *inquiry) userAt(place linker.Place) user {
	if place.Input == nil {
		return user{}
	}
	u := user{path: place.Input.Path, object: place.Object, shared: place.Input.Shared()}
	if u.object != nil {
		// An archive's member may have been compiled by an object library.
		if compiled, ok := q.ObjectAt(u.object.Path); ok {
			u.target = compiled.Product.Target
			return u
		}
	}
	u.target = q.targetOf(place.Input)
	return u
}

// targetOf also finds the raw item behind a -l option.
func (q *inquiry) targetOf(in *linker.Input) *graph.Target {
	if target := q.TargetAt(in.Path); target != nil {
		return target
	}
	if in.Script != "" {
		if target := q.TargetAt(in.Script); target != nil {
			return target
		}
		return q.rawItem(linkName(in.Script))
	}
	return q.rawItem(in.Spelled)
}

// userName names the source file behind an object, or else the file itself.
func (q *inquiry) userName(u user) string {
	switch {
	case u.object != nil:
		if compiled, ok := q.ObjectAt(u.object.Path); ok {
			return q.Tree.Relative(compiled.Unit.Source)
		}
		return filepath.Base(u.object.Path)
	case u.path == "":
		return "the link line"
	}
	return q.fileName(u.path)
}

// fileName gives a library of the project its unversioned name.
func (q *inquiry) fileName(path string) string {
	if product := q.ProductOf(q.TargetAt(path)); product != nil && product.NameLink != "" {
		path = product.NameLink
	}
	return filepath.Base(path)
}

// group is the failures that share a cause. It is never empty.
type group []*failure

func (g group) symbols() []string {
	return distinct(g, func(f *failure) string { return f.Symbol })
}

func (g group) targets() []*graph.Target {
	return distinct(g, func(f *failure) *graph.Target { return f.link.Target })
}

// distinct maps items, and drops zero values and repeats.
func distinct[T any, K comparable](items []T, key func(T) K) []K {
	var zero K
	keys, seen := []K{}, map[K]bool{zero: true}
	for _, item := range items {
		if k := key(item); !seen[k] {
			seen[k], keys = true, append(keys, k)
		}
	}
	return keys
}

func sorted(names []string) []string {
	names = distinct(names, func(name string) string { return name })
	slices.Sort(names)
	return names
}
