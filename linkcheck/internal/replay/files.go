package replay

import (
	"path/filepath"
	"sync"
	"sync/atomic"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objects"
	"linkgraph/linkcheck/internal/objfile"
)

// Files is this machine's file system as the finished build leaves it, with the targets behind its files.
type Files struct {
	indexers memo.Table[string, bool]
	plan     *build.Plan
	store    *objfile.Store
	objects  *objects.Set

	outputs map[string]*output // by canonical path, symbolic links included
	// absent holds what another configuration left in the tree.
	absent    map[string]bool
	units     map[string]Object // by canonical path
	resources map[string]bool   // likewise
	products  map[*graph.Target]*output

	confDirs   memo.Table[string, []string] // by root
	realPaths  memo.Table[string, string]
	deviceLink func() *objfile.Object
	imported   func() map[string]*graph.Target
}

// output is what one target makes.
type output struct {
	path    string
	product *build.Product
	link    *Link // nil for an archive or an object library
	// archive is nil for a linked file itself, and set for its import library.
	archive func() (*objfile.Archive, error)
	// upToDate is for an archive.
	upToDate func() bool
	// readAhead is set once some link has begun to read an archive's members.
	readAhead atomic.Bool
}

// Object is an object file that the build compiles.
type Object struct {
	Product *build.Product
	Unit    *build.Unit
}

func newFiles(plan *build.Plan, store *objfile.Store) *Files {
	f := &Files{plan: plan, store: store, outputs: map[string]*output{}, units: map[string]Object{}, products: map[*graph.Target]*output{}, resources: map[string]bool{}}
	f.deviceLink, f.imported = sync.OnceValue(f.predictDeviceLink), sync.OnceValue(f.indexImported)
	for _, product := range plan.Products {
		for _, unit := range product.Units {
			f.units[store.Canonical(unit.Object)] = Object{product, unit}
		}
		made := &output{path: store.Canonical(product.Output), product: product}
		f.products[product.Target] = made
		if product.Target.Type.IsLinked() {
			made.link = &Link{Product: product}
		} else {
			made.archive = sync.OnceValues(func() (*objfile.Archive, error) { return f.predictArchive(made) })
			made.upToDate = sync.OnceValue(func() bool { return f.objects.UpToDate(product) })
		}
		for _, path := range lists.Unique([]string{product.Output, product.NameLink}) {
			f.outputs[store.Canonical(path)] = made
		}
		f.addWindowsFiles(made)
	}
	return f
}

// OnDisk returns this machine's file system as it is.
func OnDisk(store *objfile.Store) *Files {
	plan := &build.Plan{Graph: graph.New()}
	f := newFiles(plan, store)
	f.objects = objects.New(plan, store, objects.Options{Inputs: f.inputs, Maker: f.maker})
	return f
}

// hideOutputsOf takes another configuration of the tree, which may be nil, and the files that only it generates.
func (f *Files) hideOutputsOf(base *build.Plan, generated []string) {
	if base == nil {
		return
	}
	f.absent = map[string]bool{}
	for _, path := range generated {
		f.absent[f.store.Canonical(path)] = true
	}
	for _, product := range base.Products {
		for _, path := range product.Files() {
			f.absent[f.store.Canonical(path)] = true
		}
	}
}

// addSONAME adds the symbolic link that CMake makes for a versioned library.
func (f *Files) addSONAME(link *Link) {
	if link.Line == nil || link.Line.SONAME == "" || link.NameLink == "" {
		return
	}
	made := f.products[link.Target]
	if path := filepath.Join(filepath.Dir(made.path), link.Line.SONAME); f.outputs[path] == nil {
		f.outputs[path] = made
	}
}

// inputs returns the canonical paths that a product's link or archive command names.
func (f *Files) inputs(product *build.Product) []string {
	if link := f.LinkOf(product.Target); link != nil {
		return link.inputs
	}
	return lists.Distinct(product.Members, f.store.Canonical)
}

// maker returns the product that makes the output or object at a canonical path, or nil.
func (f *Files) maker(path string) *build.Product {
	if made := f.outputs[path]; made != nil {
		return made.product
	}
	return f.units[path].Product
}

// TargetAt returns the target or raw path item that stands for a file, or nil.
func (f *Files) TargetAt(path string) *graph.Target {
	path, _ = f.Locate(path)
	if product := f.maker(path); product != nil {
		return product.Target
	}
	return f.imported()[f.realPaths.Get(path, func() string { return fspath.Resolved(path) })]
}

func (f *Files) indexImported() map[string]*graph.Target {
	owners := map[string]*graph.Target{}
	linked := func(t *graph.Target) bool { return len(f.plan.Graph.To(t)) > 0 }
	for _, target := range f.plan.Graph.Targets() {
		if target.File == "" || f.Builds(target) {
			continue
		}
		if path := fspath.Resolved(target.File); owners[path] == nil || !linked(owners[path]) && linked(target) {
			owners[path] = target
		}
	}
	return owners
}

// Builds reports whether the project itself makes the target.
func (f *Files) Builds(target *graph.Target) bool { return f.products[target] != nil }

// LinkOf returns nil for a target that is not linked.
func (f *Files) LinkOf(target *graph.Target) *Link {
	if !f.Builds(target) {
		return nil
	}
	return f.products[target].link
}

// ProductOf returns nil for a target that builds nothing.
func (f *Files) ProductOf(target *graph.Target) *build.Product {
	if !f.Builds(target) {
		return nil
	}
	return f.products[target].product
}

// ObjectAt returns the unit that compiles to a canonical path.
func (f *Files) ObjectAt(path string) (Object, bool) {
	object, ok := f.units[path]
	return object, ok
}

// InputTargets returns the targets whose objects or outputs go into a target's file, edge or no edge.
func (f *Files) InputTargets(target *graph.Target) []*graph.Target {
	if !f.Builds(target) {
		return nil
	}
	return lists.Distinct(lists.Distinct(f.inputs(f.ProductOf(target)), f.maker), func(p *build.Product) *graph.Target { return p.Target })
}

// FileName gives a library of the project its unversioned name.
func (f *Files) FileName(path string) string {
	if product := f.ProductOf(f.TargetAt(path)); product != nil && product.NameLink != "" {
		path = product.NameLink
	}
	return filepath.Base(path)
}
