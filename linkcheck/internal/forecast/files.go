package forecast

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"linkgraph/cmakeparse"
	"linkgraph/graph"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/ldconf"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// output is a library or program that the build makes.
type output struct {
	path    string
	product *cmakeparse.Product
	link    *Link // nil for an archive
	archive func() (*objfile.Archive, error)
	// current reports whether an archive on disk is up to date.
	current func() bool
}

// lazyFacts are worked out on first use.
type lazyFacts struct {
	confDirs   memo.Table[string, []string] // by root
	deviceLink func() *objfile.Object
	fileOwners func() map[string]*graph.Target

	newestForeign func() datedFile
}

func (f *Forecast) indexProducts() {
	f.outputs, f.objects = map[string]*output{}, map[string]Object{}
	f.products, f.links = map[*graph.Target]*cmakeparse.Product{}, map[*graph.Target]*Link{}
	f.lazy.deviceLink, f.lazy.fileOwners = sync.OnceValue(f.predictDeviceLink), sync.OnceValue(f.indexImportedFiles)
	f.lazy.newestForeign = sync.OnceValue(f.findNewestForeign)
	for _, product := range f.Tree.Products {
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
func (f *Forecast) addSONAME(link *Link) {
	if link.Line == nil || link.Line.SONAME == "" || link.NameLink == "" {
		return
	}
	made := f.outputs[f.Store.Canonical(link.Output)]
	if path := filepath.Join(filepath.Dir(made.path), link.Line.SONAME); f.outputs[path] == nil {
		f.outputs[path] = made
	}
}

func (f *Forecast) predictArchive(made *output) (*objfile.Archive, error) {
	paths := made.product.Members
	members, errs := make([]*objfile.Object, len(paths)), make([]error, len(paths))
	// Most links of a wave may be waiting for this one archive.
	err := objfile.InParallel(context.Background(), len(paths), func(i int) error {
		members[i], errs[i] = f.openObject(paths[i])
		return nil
	})
	if err = cmp.Or(err, cmp.Or(errs...)); err != nil {
		return nil, err
	}
	members = slices.DeleteFunc(members, func(member *objfile.Object) bool { return member == nil })
	return objfile.NewArchive(made.path, members, len(members) < len(paths)), nil
}

const deviceLinkObject = "/cmake_device_link.o"

// openObject returns nil for an object that is not compiled yet.
func (f *Forecast) openObject(path string) (*objfile.Object, error) {
	file, err := f.Store.Open(path)
	switch {
	case !errors.Is(err, fs.ErrNotExist):
	case strings.HasSuffix(path, deviceLinkObject):
		return f.lazy.deviceLink(), nil
	default:
		return nil, nil
	}
	object, err := objfile.AsObject(path, file, err)
	// The project's own object cannot be a wrong input on the line: it is damaged.
	if format, ok := errors.AsType[*objfile.FormatError](err); ok {
		return nil, errors.New(format.Error())
	}
	return object, err
}

// predictDeviceLink stands in for the object that `nvcc -dlink` makes just before a link. Its one job
// on the host side is to define a registration function for each separately compiled CUDA object.
func (f *Forecast) predictDeviceLink() *objfile.Object {
	stand := &objfile.Object{Path: deviceLinkObject[1:]}
	for _, product := range f.Tree.Products {
		for _, unit := range product.Units {
			object := f.Compiled(unit)
			if object == nil {
				continue
			}
			for _, s := range object.Symbols {
				if s.Kind == objfile.Undefined && strings.HasPrefix(s.Name, "__cudaRegisterLinkedBinary") {
					s.Kind, s.Weak = objfile.Defined, true
					stand.Symbols = append(stand.Symbols, s)
				}
			}
		}
	}
	return stand
}

// Compiled returns a unit's object, or nil if there is none to read.
func (f *Forecast) Compiled(unit *cmakeparse.Unit) *objfile.Object {
	object, _ := f.openObject(unit.Object)
	return object
}

// view is the file system as one link finds it, or with no link, as the finished build leaves it.
type view struct {
	*Forecast
	from *Link
}

// Locate returns the canonical form of a path, and whether a file is there once the build has run.
func (f *Forecast) Locate(path string) (string, bool) {
	if path == "" {
		return "", false
	}
	canonical := f.Store.Canonical(path)
	if made := f.outputs[canonical]; made != nil {
		return made.path, true
	}
	if _, compiled := f.objects[canonical]; compiled || strings.HasSuffix(path, deviceLinkObject) {
		return canonical, true
	}
	_, err := f.Store.Stat(path)
	return canonical, err == nil
}

// Open takes a path from Locate, and returns the file as the finished build leaves it.
func (f *Forecast) Open(path string) (objfile.File, error) { return view{Forecast: f}.Open(path) }

func (v view) Open(path string) (objfile.File, error) {
	made := v.outputs[path]
	_, compiled := v.objects[path]
	switch {
	case made != nil && made.link == nil:
		archive, err := made.archive()
		if err == nil && v.from != nil && made.current() {
			_, err = v.openMade(made.path)
		}
		if err != nil {
			return nil, err
		}
		return archive, nil
	case made != nil && (v.from == nil || made.link.wave < v.from.wave):
		return made.link.Result, nil
	case made != nil:
		return objfile.Pending{}, nil
	case !compiled && !strings.HasSuffix(path, deviceLinkObject):
		return v.Store.Open(path)
	}
	object, err := v.openObject(path)
	if object == nil {
		return objfile.Pending{}, err
	}
	return object, nil
}

func (v view) Text(path string) (string, error) { return v.Store.Text(path) }

func (v view) ConfiguredDirs(root string) []string {
	return v.lazy.confDirs.Get(root, func() []string {
		return ldconf.Dirs(ldconf.Reader{
			Text: func(path string) (string, error) { return v.Store.Text(root + path) },
			List: func(dir string) []string { return v.List(root + dir) },
		})
	})
}

// List returns the sorted names in a directory on disk.
func (f *Forecast) List(dir string) []string {
	if _, err := f.Store.Stat(dir); err != nil {
		return nil
	}
	entries, _ := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// MayAppear reports whether a custom command or an external project could make one of these paths.
func (f *Forecast) MayAppear(link *Link, candidates []string) bool {
	inBuildTree := func(path string) bool { return fspath.Within(f.Tree.BuildDir, filepath.Clean(path)) }
	couldBeMade := func(path string) bool {
		_, err := f.Store.Stat(filepath.Dir(path))
		return inBuildTree(path) || fspath.Within(f.Tree.SourceDir, path) || err != nil && !strings.HasPrefix(path, "/usr/") && !strings.HasPrefix(path, "/lib")
	}
	if link.AfterCustomStep && slices.ContainsFunc(candidates, couldBeMade) {
		return true
	}
	if len(f.Tree.Calls) == 0 { // without a trace, custom commands are unknown
		return slices.ContainsFunc(candidates, inBuildTree)
	}
	names := map[string]bool{}
	for _, path := range candidates {
		names[filepath.Base(path)] = true
	}
	for _, call := range f.Tree.Calls {
		if !strings.HasPrefix(call.Stack[0].Command, "add_custom_") {
			continue
		}
		text := strings.Join(call.Args, " ")
		for name := range names {
			if strings.Contains(text, name) {
				return true
			}
		}
		// A step tied to a target can write anything, under a name that is not spelled out.
		if call.Args[0] == "TARGET" && slices.ContainsFunc(candidates, inBuildTree) {
			return true
		}
	}
	return false
}

// TargetAt returns the target or raw path item that stands for a file, or nil.
func (f *Forecast) TargetAt(path string) *graph.Target {
	path, _ = f.Locate(path)
	if made := f.outputs[path]; made != nil {
		return made.product.Target
	}
	if object, ok := f.objects[path]; ok {
		return object.Product.Target
	}
	return f.lazy.fileOwners()[fspath.Resolved(path)]
}

func (f *Forecast) indexImportedFiles() map[string]*graph.Target {
	owners := map[string]*graph.Target{}
	linked := func(t *graph.Target) bool { return len(f.Tree.Graph.To(t)) > 0 }
	for _, target := range f.Tree.Graph.Targets() {
		if target.File == "" || f.products[target] != nil {
			continue
		}
		if path := fspath.Resolved(target.File); owners[path] == nil || !linked(owners[path]) && linked(target) {
			owners[path] = target
		}
	}
	return owners
}
