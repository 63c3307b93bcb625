package replay

import (
	"os"
	"strings"

	"linkgraph/linkcheck/internal/ldconf"
	"linkgraph/linkcheck/internal/objfile"
)

// view is the file system as one link finds it, or with no link, as the finished build leaves it.
type view struct {
	*Result
	from *Link
}

// Locate returns the canonical form of a path, and whether a file is there once the build has run.
func (f *Result) Locate(path string) (string, bool) {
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
func (f *Result) Open(path string) (objfile.File, error) { return view{Result: f}.Open(path) }

func (v view) Open(path string) (objfile.File, error) {
	made := v.outputs[path]
	_, compiled := v.objects[path]
	switch {
	case made != nil && made.link == nil:
		archive, err := made.archive()
		if err == nil && v.from != nil && made.current() {
			_, err = v.openMade(made.product)
		}
		if err != nil {
			return nil, err
		}
		return archive, nil
	case made != nil && (v.from == nil || made.link.wave < v.from.wave):
		return made.link.Module, nil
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
func (f *Result) List(dir string) []string {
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
