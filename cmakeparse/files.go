package cmakeparse

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

const maxGeneratedFile = 1 << 30

// files reads what CMake generated, and remembers what was read. For a preview, root is the scratch
// folder that mirrors "/": it is put before each path and cut out of each file.
type files struct {
	root    string
	mu      sync.Mutex
	watched map[string]bool
}

func newFiles(root string) *files { return &files{root: root, watched: map[string]bool{}} }

func (f *files) watch(path string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.watched[path] = true
}

func (f *files) watchedPaths() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Sorted(maps.Keys(f.watched))
}

func (f *files) stat(path string) (fs.FileInfo, error) {
	f.watch(path)
	return os.Stat(f.root + path)
}

func (f *files) read(path string) ([]byte, error) {
	if info, err := f.stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxGeneratedFile) {
		return nil, fmt.Errorf("%s is not a regular file of at most 1 GiB", path)
	}
	data, err := os.ReadFile(f.root + path)
	if f.root != "" {
		data = bytes.ReplaceAll(data, []byte(f.root), nil)
	}
	return data, err
}

func (f *files) text(path string) (string, error) {
	data, err := f.read(path)
	return string(data), err
}

// newer reports whether both files exist and the first was written after the second.
func (f *files) newer(path, than string) bool {
	a, errA := f.stat(path)
	b, errB := f.stat(than)
	return errA == nil && errB == nil && a.ModTime().After(b.ModTime())
}

func isListfile(path string) bool {
	return filepath.Base(path) == "CMakeLists.txt" || strings.HasSuffix(path, ".cmake")
}

// entries returns the sorted paths in dir whose names start with prefix.
func (f *files) entries(dir, prefix string) []string {
	all, _ := os.ReadDir(f.root + dir)
	var paths []string
	for _, entry := range all {
		if strings.HasPrefix(entry.Name(), prefix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	slices.Sort(paths)
	return paths
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
