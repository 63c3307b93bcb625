package install

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/replay"
)

const mostFiles = 2_000_000

// others are the folders inside a system's prefix that are no part of its packages.
var others = []string{"/proc", "/sys", "/dev", "/usr/local", "/usr/src"}

// Read gives what is in a folder. One that was filled through DESTDIR is taken to be at its final place. result and
// rules, which may both be nil, are those of the tree that it came from.
func Read(ctx context.Context, dir string, store *objfile.Store, result *replay.Result, rules *build.Installation) (*Tree, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.ReadDir(dir); err != nil {
		return nil, fmt.Errorf("cannot read the prefix: %w", err)
	}
	t := newTree(dir, replay.OnDisk(store), store)
	files, err := t.list(ctx, dir)
	if err != nil {
		return nil, err
	}
	t.Build, t.Prefix = result, finalPlace(dir, files, store, rules)
	t.inPlace = t.Prefix == dir
	for _, file := range files {
		file.Path = filepath.Join(t.Prefix, file.Name)
	}
	for i, name := range t.folders {
		t.folders[i] = filepath.Join(t.Prefix, name)
	}
	t.setFiles(files)
	if rules != nil {
		t.traceTo(Predict(result, rules, nil, nil))
	}
	return t, nil
}

func (t *Tree) list(ctx context.Context, dir string) (files []*File, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(dir, name)
		switch {
		case err != nil:
			t.Unread = append(t.Unread, path)
		case entry.IsDir() && name != "." && slices.Contains(others, path):
			return fs.SkipDir
		case entry.IsDir():
			t.folders = append(t.folders, name)
		case len(files) == mostFiles:
			return fmt.Errorf("%s holds more than the limit of %d files", dir, mostFiles)
		case entry.Type().IsRegular():
			info, err := entry.Info()
			files = append(files, &File{InstalledFile: build.InstalledFile{Source: path, Executable: err == nil && info.Mode()&0o111 != 0}, Name: name})
		case entry.Type()&fs.ModeSymlink != 0:
			link, _ := os.Readlink(path)
			files = append(files, &File{InstalledFile: build.InstalledFile{Source: path}, Name: name, Link: link})
		}
		return ctx.Err()
	})
	return files, err
}

var pkgConfigPrefix = memo.Regexp(`(?m)^prefix\s*=\s*"?(/[^"\r\n#]*?)"?\s*$`)

// finalPlace knows a folder under DESTDIR by its ending in the prefix that the package was made for.
func finalPlace(dir string, files []*File, store *objfile.Store, rules *build.Installation) string {
	var named []string
	if rules != nil {
		named = append(named, rules.Prefix)
	}
	for _, file := range files {
		if strings.HasSuffix(file.Name, ".pc") {
			text, _ := store.Text(file.Source)
			if m := pkgConfigPrefix().FindStringSubmatch(text); m != nil {
				named = append(named, filepath.Clean(m[1]))
			}
		}
	}
	place := ""
	for _, prefix := range named {
		if fspath.Resolved(prefix) == fspath.Resolved(dir) {
			return dir
		} else if strings.HasSuffix(dir, prefix) {
			place = prefix
		}
	}
	return cmp.Or(place, dir)
}

// traceTo gives each file the rule that installs one of its name.
func (t *Tree) traceTo(predicted *Tree) {
	byName := map[string]*File{}
	for _, file := range predicted.Files {
		byName[file.Name] = file
	}
	for _, file := range t.Files {
		if twin := byName[file.Name]; twin != nil {
			file.Rule, file.Product, file.Type, file.Origin, file.Template = twin.Rule, twin.Product, twin.Type, twin.Origin, twin.Template
		}
	}
}
