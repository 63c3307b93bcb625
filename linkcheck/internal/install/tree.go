// Package install gives an installed package as a file system: predicted from a plan, or read from a prefix.
package install

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/ldconf"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/replay"
)

// Tree is this machine's file system with one package in place. It is safe for concurrent use.
type Tree struct {
	Prefix string
	// Files are sorted by name.
	Files []*File
	// Left holds what the rules install only with other components.
	Left    []*File
	Scripts []build.InstallScript
	// Build is nil if there is no build tree. Predicted is set if the files come from there.
	Build     *replay.Result
	Predicted bool
	// Unread lists the folders of a prefix that could not be listed.
	Unread []string

	host  *replay.Files
	store *objfile.Store
	// inPlace is set if each file is really at its path.
	inPlace bool
	// texts replace sources.
	texts map[string]string
	// folders lists some of the package's, among them all that are empty.
	folders []string
	// byPath and dirs are by real path.
	byPath     map[string]*File
	dirs       map[string][]string
	realDirs   memo.Table[string, string]
	opened     memo.Results[*File, objfile.File]
	configured memo.Table[string, []string]
}

// File is an installed file or symbolic link.
type File struct {
	build.InstalledFile
	// Name is the path under the prefix, or the whole path if it lies outside.
	Name string
	// Link is the text of a symbolic link.
	Link string
	// Origin is the project's file that it is copied from, if that is known.
	Origin string
	// Product is nil unless a target is known to make it.
	Product *build.Product
}

func newTree(prefix string, host *replay.Files, store *objfile.Store) *Tree {
	return &Tree{Prefix: prefix, host: host, store: store, byPath: map[string]*File{}, dirs: map[string][]string{}}
}

// setFiles keeps the last file with each path.
func (t *Tree) setFiles(files []*File) {
	for _, file := range files {
		name, inside := fspath.Below(t.Prefix, file.Path)
		if file.Name = name; !inside {
			file.Name = file.Path
		}
		t.byPath[t.store.Canonical(file.Path)] = file
	}
	for path := range t.byPath {
		t.enter(path)
	}
	for _, dir := range t.folders {
		if dir = t.store.Canonical(dir); t.dirs[dir] == nil {
			t.dirs[dir] = []string{}
			t.enter(dir)
		}
	}
	t.Files = slices.SortedFunc(maps.Values(t.byPath), func(a, b *File) int { return cmp.Compare(a.Name, b.Name) })
}

// enter lists a path in its folder, and so on upwards.
func (t *Tree) enter(path string) {
	for known := false; !known && path != "/"; path = filepath.Dir(path) {
		dir := filepath.Dir(path)
		_, known = t.dirs[dir]
		t.dirs[dir] = append(t.dirs[dir], filepath.Base(path))
	}
}

// At returns the installed file that a path leads to, or nil.
func (t *Tree) At(path string) *File { return t.byPath[t.resolve(path)] }

// Holds reports whether a path is an installed file, or a folder of the package.
func (t *Tree) Holds(path string) bool {
	resolved := t.resolve(path)
	return t.byPath[resolved] != nil || t.dirs[resolved] != nil && (filepath.Clean(path) == t.Prefix || !fspath.Within(resolved, t.resolve(t.Prefix)))
}

// Binary returns what an installed file is, or nil if it cannot be read.
func (t *Tree) Binary(file *File) objfile.File {
	opened, _ := t.Open(file.Path)
	return opened
}

// IsArchive reports whether a file is a static library.
func (t *Tree) IsArchive(file *File) bool {
	_, archive := t.Binary(file).(*objfile.Archive)
	return archive
}

// Libraries returns the archives and shared libraries, without their symbolic links.
func (t *Tree) Libraries() []*File {
	return slices.DeleteFunc(slices.Clone(t.Files), func(file *File) bool { return file.Link != "" || !file.IsLibrary() })
}

// IsLibrary goes by the target that makes the file, or else by its name.
func (f *File) IsLibrary() bool {
	if f.Product != nil {
		return strings.HasSuffix(string(f.Product.Target.Type), "_LIBRARY") && f.Product.Output != ""
	}
	name := filepath.Base(f.Name)
	return strings.HasSuffix(name, ".a") || strings.HasSuffix(name, ".so") || strings.Contains(name, ".so.")
}

// Doubt says why an installed file may differ from its prediction, or returns "".
func (t *Tree) Doubt(file *File) string {
	if !t.Predicted || file.Link != "" {
		return ""
	}
	if maker := t.Build.ProductOf(t.Build.TargetAt(file.Source)); maker != nil {
		return t.Build.Doubt(maker)
	}
	if _, replaced := t.texts[file.Source]; !replaced {
		if _, there := t.host.Locate(file.Source); !there {
			return "the build has yet to make " + t.Build.Plan.Relative(file.Source)
		}
	}
	return ""
}

// ConfiguredDirs returns the folders that ld.so.conf lists under a root.
func (t *Tree) ConfiguredDirs(root string) []string {
	return t.configured.Get(root, func() []string {
		return ldconf.Dirs(ldconf.Reader{
			Text: func(path string) (string, error) { return t.Text(root + path) },
			List: func(dir string) []string { return t.List(root + dir) },
		})
	})
}

// SearchedDirs returns the package's folders that the loader searches by itself, once ldconfig has run.
func (t *Tree) SearchedDirs() []string {
	dirs := lists.Distinct(append(slices.Clone(t.ConfiguredDirs("")), "/lib", "/usr/lib", "/lib64", "/usr/lib64"), t.resolve)
	return slices.DeleteFunc(dirs, func(dir string) bool {
		if filepath.Dir(dir) == t.resolve(t.Prefix) && len(t.Libraries()) == 0 {
			return false
		}
		return !slices.ContainsFunc(t.dirs[dir], func(name string) bool {
			file := t.byPath[filepath.Join(dir, name)]
			return file != nil && file.IsLibrary()
		})
	})
}
