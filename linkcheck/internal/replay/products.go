package replay

import (
	"path/filepath"
	"sync"
	"sync/atomic"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// output is a library or program that the build makes.
type output struct {
	path    string
	product *build.Product
	link    *Link // nil for an archive
	archive func() (*objfile.Archive, error)
	// current reports whether an archive on disk is up to date.
	current func() bool
	// readAhead is set once some link has begun to read an archive's members.
	readAhead atomic.Bool
}

// lazyFacts are worked out on first use.
type lazyFacts struct {
	confDirs   memo.Table[string, []string] // by root
	realPaths  memo.Table[string, string]
	deviceLink func() *objfile.Object
	fileOwners func() map[string]*graph.Target

	tiedSteps     func() map[string][][]string
	newestForeign func() datedFile
}

func (f *Result) indexProducts() {
	f.outputs, f.objects = map[string]*output{}, map[string]Object{}
	f.products, f.links = map[*graph.Target]*build.Product{}, map[*graph.Target]*Link{}
	f.lazy.deviceLink, f.lazy.fileOwners = sync.OnceValue(f.predictDeviceLink), sync.OnceValue(f.indexImportedFiles)
	f.lazy.newestForeign, f.lazy.tiedSteps = sync.OnceValue(f.findNewestForeign), sync.OnceValue(f.indexTiedSteps)
	for _, product := range f.Plan.Products {
		f.products[product.Target] = product
		for _, unit := range product.Units {
			f.objects[f.Store.Canonical(unit.Object)] = Object{product, unit}
		}
		made := &output{path: f.Store.Canonical(product.Output), product: product}
		if product.Target.Type.IsLinked() {
			made.link = &Link{Product: product}
			f.Links, f.links[product.Target] = append(f.Links, made.link), made.link
		} else {
			made.archive = sync.OnceValues(func() (*objfile.Archive, error) { return f.predictArchive(made) })
			made.current = sync.OnceValue(func() bool { return f.upToDate(product, product.Members) })
		}
		for _, path := range []string{product.Output, product.NameLink} {
			if path != "" {
				f.outputs[f.Store.Canonical(path)] = made
			}
		}
	}
}

// addSONAME adds the symbolic link that CMake makes for a versioned library.
func (f *Result) addSONAME(link *Link) {
	if link.Line == nil || link.Line.SONAME == "" || link.NameLink == "" {
		return
	}
	made := f.outputs[f.Store.Canonical(link.Output)]
	if path := filepath.Join(filepath.Dir(made.path), link.Line.SONAME); f.outputs[path] == nil {
		f.outputs[path] = made
	}
}

// TargetAt returns the target or raw path item that stands for a file, or nil.
func (f *Result) TargetAt(path string) *graph.Target {
	path, _ = f.Locate(path)
	if made := f.outputs[path]; made != nil {
		return made.product.Target
	}
	if object, ok := f.objects[path]; ok {
		return object.Product.Target
	}
	return f.lazy.fileOwners()[f.lazy.realPaths.Get(path, func() string { return fspath.Resolved(path) })]
}

func (f *Result) indexImportedFiles() map[string]*graph.Target {
	owners := map[string]*graph.Target{}
	linked := func(t *graph.Target) bool { return len(f.Plan.Graph.To(t)) > 0 }
	for _, target := range f.Plan.Graph.Targets() {
		if target.File == "" || f.products[target] != nil {
			continue
		}
		if path := fspath.Resolved(target.File); owners[path] == nil || !linked(owners[path]) && linked(target) {
			owners[path] = target
		}
	}
	return owners
}

// LinkOf returns nil for a target that is not linked.
func (f *Result) LinkOf(target *graph.Target) *Link { return f.links[target] }

// ProductOf returns nil for a target that builds nothing.
func (f *Result) ProductOf(target *graph.Target) *build.Product { return f.products[target] }

// ObjectAt returns the unit that compiles to a canonical path.
func (f *Result) ObjectAt(path string) (Object, bool) {
	object, ok := f.objects[path]
	return object, ok
}

// Sources returns the targets whose objects or outputs go into a target's file, edge or no edge.
func (f *Result) Sources(target *graph.Target) []*graph.Target {
	var paths []string
	if link := f.links[target]; link != nil {
		paths = link.inputs
	} else if product := f.products[target]; product != nil {
		paths = product.Members
	}
	var sources []*graph.Target
	for _, path := range paths {
		if made := f.outputs[path]; made != nil {
			sources = append(sources, made.product.Target)
		} else if object, ok := f.objects[f.Store.Canonical(path)]; ok {
			sources = append(sources, object.Product.Target)
		}
	}
	return sources
}
