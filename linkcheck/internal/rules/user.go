package rules

import (
	"path/filepath"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
)

// user is the object or shared library that has the failing reference.
type user struct {
	path   string
	target *graph.Target // nil for a file that no target stands for
	object *objfile.Object
	shared *objfile.Module
}

func (q *inquiry) userAt(place linker.Place) user {
	if place.Input == nil {
		return user{}
	}
	u := user{path: place.Input.Path, object: place.Object, shared: place.Input.Module()}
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

func (q *inquiry) loadedUser(object *loader.Object) user {
	path, _ := q.Locate(object.Path)
	return user{path: path, target: q.TargetAt(path), shared: object.Module}
}

// userName names the source file behind an object, or else the file itself.
func (q *inquiry) userName(u user) string {
	switch {
	case u.object != nil:
		if compiled, ok := q.ObjectAt(u.object.Path); ok {
			return q.Plan.Relative(compiled.Unit.Source)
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
