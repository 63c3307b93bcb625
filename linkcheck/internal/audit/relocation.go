package audit

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/bundle"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// relocation works out what makes a folder movable. Its paths are those of the subject's file system.
type relocation struct {
	*loads
	libraryDir string
	optional   bool
	files      map[string]*placed
	links      map[string]string
}

// placed is a program or library as it will be in the folder.
type placed struct {
	module *objfile.Module
	// from is empty for a file that is there already.
	from string
	// needed holds the $ORIGIN entries that it needs, and outside the absolute ones that lead to the machine's libraries.
	needed, outside diag.Set
	renamed         diag.Set
}

// Relocation lists, by path, the changes that make a folder complete and movable. Copies go to libraryDir.
func Relocation(ctx context.Context, dir, libraryDir string, options Options, optional bool) (changes []bundle.Change, err error) {
	options.SelfContained, options.Shallow, options.fromMachine, options.allRequests = true, true, true, optional
	err = analyse(ctx, []string{dir}, options, func(l *loads, _ installPlan) error {
		if err := l.onlyELF(); err != nil {
			return err
		}
		inside, _ := filepath.Rel(hostLocation(dir), hostLocation(libraryDir))
		r := &relocation{loads: l, libraryDir: path.Join(l.Top, inside), optional: optional, files: map[string]*placed{}, links: map[string]string{}}
		for _, s := range l.contexts {
			if s.foreign || !optional && l.hypothetical(s) {
				continue
			}
			for _, object := range s.fresh() {
				r.place(s, object)
			}
		}
		changes = r.changes(dir)
		return nil
	})
	return changes, err
}

// home returns the paths that an object will have in the folder, and what it is copied from, if anything.
func (r *relocation) home(object *loader.Object) (paths []string, from string) {
	b := r.binaryOf(object)
	switch {
	case b != nil && r.treeOf(b.path) != nil:
		return []string{b.path}, ""
	case b != nil:
		return b.aliases, r.HostPath(b.path)
	case object.Found.Rule == loader.StandIn:
		return []string{path.Join(r.libraryDir, path.Base(object.Name))}, object.Path
	}
	return nil, ""
}

func (r *relocation) place(s *loadContext, object *loader.Object) {
	paths, from := r.home(object)
	if loader.IsCoreRuntime(object.Path) && !strings.Contains(object.Path, "libstdc++") {
		return // glibc's own files do not survive patchelf
	}
	for _, name := range paths {
		file := memo.Get(&r.files, name, func() *placed { return &placed{module: object.Module, from: from} })
		origins := []string{path.Dir(name)}
		// A library's $ORIGIN is the folder of the link by which it is found.
		if dir := r.realPath(path.Dir(object.Path)); from == "" && !object.Module.Program && r.treeOf(dir) != nil {
			origins = append(origins, dir)
		}
		reach := func(dir string) {
			for _, origin := range origins {
				file.needed.Add(fromOrigin(origin, dir))
			}
		}
		for _, needed := range object.Module.Needed {
			if dir := r.folderOf(s.Loaded(needed), needed); dir != "" {
				if reach(dir); strings.Contains(needed, "/") {
					file.renamed.Add(needed)
				}
			} else {
				r.keepEntries(file, s, object, needed)
			}
		}
		for _, request := range r.requestsOf(object) {
			r.placeRequest(file, s, object, request, reach)
		}
	}
}

// folderOf returns where a library will be found under a name, or "" if it is the machine's or is missing.
func (r *relocation) folderOf(library *loader.Object, name string) string {
	if library == nil {
		return ""
	}
	paths, from := r.home(library)
	if len(paths) == 0 {
		return ""
	}
	dir := path.Dir(paths[0])
	if found := r.realPath(path.Dir(library.Path)); from == "" && r.treeOf(found) != nil {
		dir = found
	}
	if link := path.Join(dir, path.Base(name)); link != paths[0] && !slices.Contains(r.FS.List(dir), path.Base(name)) {
		r.links[link], _ = filepath.Rel(dir, paths[0])
	}
	return dir
}

func (r *relocation) placeRequest(file *placed, s *loadContext, caller *loader.Object, request request, reach func(dir string)) {
	for _, name := range request.names {
		if dir := r.folderOf(s.Loaded(name), name); dir != "" && path.Base(name) == name {
			reach(dir)
			return
		}
	}
	name, known := r.providers.forRequest(request, caller)
	switch {
	case r.fromHost(name):
		r.keepEntries(file, s, caller, name)
	case known == nil:
	case known.Outside && (r.optional || request.priority == required):
		reach(r.libraryDir)
	case !known.Outside && path.Base(known.Path) == name:
		reach(r.realPath(path.Dir(known.Path)))
	}
}

// keepEntries keeps the absolute entry that leads to a driver, or all that could if this machine has none.
func (r *relocation) keepEntries(file *placed, s *loadContext, by *loader.Object, name string) {
	if loader.IsCoreRuntime(name) || !r.options.HostLibraries.Has(name) && !r.closed {
		return
	}
	found, place := s.Search(by, name)
	entries, _ := runPathOf(by.Module)
	for _, entry := range entries {
		_, absent := r.FS.RealPath(entry)
		leads := found != "" && place.Owner != nil && r.realPath(place.Dir) == r.realPath(entry)
		mayLead := found == "" && absent != nil && r.options.HostLibraries.Has(name) && !buildFolder().MatchString(entry)
		if path.IsAbs(entry) && !loader.IsStubsDir(entry) && (leads || mayLead) {
			file.outside.Add(entry)
		}
	}
}

// runPath keeps the entries that lead to a folder inside, which may be for a name that is put together at run time.
func (r *relocation) runPath(name string, file *placed) []string {
	var entries diag.Set
	present, _ := runPathOf(file.module)
	for _, entry := range present {
		entry = cmp.Or(unmangled(entry), entry)
		dir := r.realPath(expandOrigin(entry, &binary{path: name}))
		if isRelative(entry) || r.treeOf(dir) == nil || loader.IsStubsDir(dir) {
			continue
		}
		if strings.Contains(dir, "$") {
			entries.Add(entry)
		} else if r.IsDir(dir) || dir == r.libraryDir {
			entries.Add(fromOrigin(path.Dir(name), dir))
		}
	}
	entries.Add(slices.Concat(file.needed.Names, file.outside.Names)...)
	return entries.Names
}

func (r *relocation) changes(dir string) (changes []bundle.Change) {
	typed := func(name string) string { return filepath.Join(dir, strings.TrimPrefix(name, r.Top)) }
	for _, name := range slices.Sorted(maps.Keys(r.files)) {
		file := r.files[name]
		if info, err := os.Lstat(typed(name)); file.from != "" && err == nil && info.Mode()&os.ModeSymlink == 0 {
			continue // the audit will say what is wrong with it
		}
		present, tag := runPathOf(file.module)
		c := bundle.Change{Path: typed(name), From: file.from, Renamed: file.renamed.Names, OldRunPath: present, RunPath: r.runPath(name, file), RPath: tag == "RPATH"}
		if old := file.module.Interpreter; file.module.Program && old != "" && !loader.IsUsualInterpreter(old, file.module.Arch) && !r.leadsInside(old) && !r.closed {
			c.Interpreter = loader.UsualInterpreter(file.module.Arch, loader.NeedsMusl(file.module))
		}
		if c.From != "" || c.Patches() {
			changes = append(changes, c)
		}
	}
	for _, b := range r.binaries {
		for _, link := range b.aliases {
			if path.IsAbs(r.Link(link)) && r.treeOf(b.path) != nil {
				r.links[link], _ = filepath.Rel(path.Dir(link), b.path)
			}
		}
	}
	for _, link := range slices.Sorted(maps.Keys(r.links)) {
		if r.files[link] == nil {
			changes = append(changes, bundle.Change{Path: typed(link), Link: r.links[link]})
		}
	}
	return changes
}
