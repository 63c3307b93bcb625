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

// snapshot holds, by path, the files that CMake wrote in a private copy, with the copy's root cut out.
type snapshot map[string]func() ([]byte, error)

func (s snapshot) put(path string, data []byte) {
	s[path] = func() ([]byte, error) { return data, nil }
}

// files reads the user's files, and remembers which.
type files struct {
	// replaced is read in place of the disk.
	replaced snapshot
	mu       *sync.Mutex
	watched  map[string]bool
}

func newFiles() *files { return &files{mu: &sync.Mutex{}, watched: map[string]bool{}} }

// with returns the files as they will be once CMake has run.
func (f *files) with(replaced snapshot) *files {
	return &files{replaced: replaced, mu: f.mu, watched: f.watched}
}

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
	return os.Stat(path)
}

func (f *files) read(path string) ([]byte, error) {
	if read, replaced := f.replaced[path]; replaced {
		return read()
	}
	info, err := f.stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxGeneratedFile {
		return nil, fmt.Errorf("%s is not a regular file of at most 1 GiB", path)
	}
	return os.ReadFile(path)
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

// differs reports whether CMake's next run will give a file another text.
func (f *files) differs(path string) bool {
	read, replaced := f.replaced[path]
	if !replaced {
		return false
	}
	planned, err := read()
	present, _ := f.with(nil).read(path)
	return err != nil || !bytes.Equal(planned, present)
}

// stamp tells versions of a file apart, and is zero if there is none. Times are compared for
// equality, so a file from the future or restored from a backup is handled too.
type stamp struct{ Size, Time int64 }

func stampOf(info fs.FileInfo, err error) stamp {
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

// entries returns the sorted paths in dir whose names start with prefix.
func (f *files) entries(dir, prefix string) []string {
	all, _ := os.ReadDir(dir)
	var paths []string
	for _, entry := range all {
		if strings.HasPrefix(entry.Name(), prefix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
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
