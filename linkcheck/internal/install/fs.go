package install

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/objfile"
)

// mostLinks is the kernel's limit on the symbolic links in one path.
const mostLinks = 40

// resolve follows the package's symbolic links and this machine's. The path need not exist.
func (t *Tree) resolve(path string) string {
	dir, name := filepath.Split(path)
	return t.walk(t.realDirs.Get(dir, func() string { return t.walk("/", dir) }), name)
}

func (t *Tree) walk(at, path string) string {
	rest := strings.Split(path, "/")
	for followed := 0; len(rest) > 0; {
		next := filepath.Join(at, rest[0])
		rest = rest[1:]
		var link string
		if file := t.byPath[next]; file != nil {
			link = file.Link
		} else if t.dirs[next] == nil {
			link, _ = os.Readlink(next)
		}
		if followed += min(len(link), 1); link == "" || followed > mostLinks {
			at = next
			continue
		}
		if rest = append(strings.Split(link, "/"), rest...); filepath.IsAbs(link) {
			at = "/"
		}
	}
	return at
}

// Locate returns the real form of a path, and whether a file is there.
func (t *Tree) Locate(path string) (string, bool) {
	if !filepath.IsAbs(path) {
		return path, false
	}
	resolved := t.resolve(path)
	if file := t.byPath[resolved]; file != nil {
		return resolved, file.Link == ""
	}
	return t.host.Locate(resolved)
}

// RealPath never fails.
func (t *Tree) RealPath(path string) (string, error) { return t.resolve(path), nil }

// Open returns objfile.Pending for a file that the build has yet to make.
func (t *Tree) Open(path string) (objfile.File, error) {
	path, there := t.Locate(path)
	file := t.byPath[path]
	switch {
	case !there:
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	case file == nil:
		return t.host.Open(path)
	}
	return t.opened.Get(file, func() (objfile.File, error) {
		if text, replaced := t.texts[file.Source]; replaced {
			return &objfile.Other{Path: path, Text: text}, nil
		}
		source, made := t.host.Locate(file.Source)
		if !made {
			return objfile.Pending{}, nil
		}
		opened, err := t.host.Open(source)
		if module, ok := opened.(*objfile.Module); ok && file.RunPath != nil {
			return module.WithRunPath(rewrite(RunPath(module), file.RunPath)), nil
		}
		return opened, err
	})
}

// RunPath returns the entries that the loader reads.
func RunPath(module *objfile.Module) []string {
	if module.RunPath != nil {
		return module.RunPath
	}
	return module.RPath
}

// rewrite keeps the entries that a link option added, on either side of CMake's own.
func rewrite(entries []string, change *build.RunPathChange) []string {
	old, wanted := strings.Split(change.Old, ":"), filepath.SplitList(change.New)
	var result []string
	for _, entry := range entries {
		if change.Whole || slices.Contains(old, entry) {
			result, wanted = append(result, wanted...), nil
		} else {
			result = append(result, entry)
		}
	}
	return append(result, wanted...)
}

// Text returns a text file's contents.
func (t *Tree) Text(path string) (string, error) {
	file, err := t.Open(path)
	if other, ok := file.(*objfile.Other); ok {
		return other.Text, nil
	} else if err != nil {
		return "", err
	}
	return "", &objfile.FormatError{Path: path, Cause: "is not a text file"}
}

// ReadFile serves the loader, which reads its own file and its cache.
func (t *Tree) ReadFile(path string) ([]byte, error) {
	if resolved, there := t.Locate(path); there && t.byPath[resolved] == nil {
		return os.ReadFile(resolved)
	}
	text, err := t.Text(path)
	return []byte(text), err
}

// List returns the sorted names in a folder.
func (t *Tree) List(dir string) []string {
	dir = t.resolve(dir)
	return lists.Sorted(slices.Concat(t.dirs[dir], t.host.List(dir)))
}
