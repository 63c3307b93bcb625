package replay

import (
	"os"
	"strings"

	"linkgraph/linkcheck/internal/ldconf"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/objfile"
)

// view is the file system as one link finds it, or with no link, as the finished build leaves it.
type view struct {
	*Files
	from *Link
}

// Locate returns the canonical form of a path, and whether a file is there once the build has run.
func (f *Files) Locate(path string) (string, bool) {
	if path == "" {
		return "", false
	}
	canonical := f.store.Canonical(path)
	if made := f.outputs[canonical]; made != nil {
		return made.path, true
	}
	_, compiled := f.units[canonical]
	if _, configured := f.objects.Configured(canonical); compiled || configured || f.resources[canonical] || strings.HasSuffix(path, deviceLinkObject) {
		return canonical, true
	}
	_, err := f.store.Stat(path)
	return canonical, err == nil && !f.absent[canonical]
}

// Open takes a path from Locate, and returns the file as the finished build leaves it.
func (f *Files) Open(path string) (objfile.File, error) { return view{Files: f}.Open(path) }

func (v view) Open(path string) (objfile.File, error) {
	made := v.outputs[path]
	_, compiled := v.units[path]
	text, configured := v.objects.Configured(path)
	switch {
	case made != nil && made.link == nil:
		archive, err := made.archive()
		if err == nil && v.from != nil && made.upToDate() {
			_, err = v.objects.OpenOutput(made.product)
		}
		if err != nil {
			return nil, err
		}
		return archive, nil
	case made != nil && (v.from == nil || made.link.wave < v.from.wave):
		if made.archive != nil {
			return importLibrary(made)
		}
		return made.link.Module, nil
	case made != nil:
		return objfile.Pending{}, nil
	case configured:
		return objfile.Parse(path, []byte(text), v.openObject)
	case !compiled && !v.resources[path] && !strings.HasSuffix(path, deviceLinkObject):
		return v.store.Open(path)
	}
	object, err := v.openObject(path)
	if object == nil {
		return objfile.Pending{}, err
	}
	return object, nil
}

func (v view) Text(path string) (string, error) { return v.objects.Read(path) }

func (v view) ConfiguredDirs(root string) []string {
	return v.confDirs.Get(root, func() []string {
		return ldconf.Dirs(ldconf.Reader{
			Text: func(path string) (string, error) { return v.store.Text(root + path) },
			List: func(dir string) []string { return v.List(root + dir) },
		})
	})
}

// List returns the sorted names in a directory on disk.
func (f *Files) List(dir string) []string {
	if _, err := f.store.Stat(dir); err != nil {
		return nil
	}
	entries, _ := os.ReadDir(dir)
	return lists.Distinct(entries, os.DirEntry.Name)
}

// importLibrary keeps a nil archive from becoming a File that is not nil.
func importLibrary(made *output) (objfile.File, error) {
	archive, err := made.archive()
	if err != nil {
		return nil, err
	}
	return archive, nil
}
