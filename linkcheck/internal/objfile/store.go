package objfile

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"linkgraph/linkcheck/internal/memo"
)

// Store opens each file of this machine once. It is safe for concurrent use.
type Store struct {
	stats  memo.Results[string, fs.FileInfo]
	dirs   memo.Table[string, string]
	files  memo.Results[string, File]
	memory fileMemory
}

// Stat follows symbolic links. The answer is remembered, so that one run sees one state.
func (s *Store) Stat(path string) (fs.FileInfo, error) {
	return s.stats.Get(path, func() (fs.FileInfo, error) { return os.Stat(path) })
}

// Consulted calls visit with every path that was asked about, and nil for one that was absent.
func (s *Store) Consulted(visit func(path string, info fs.FileInfo)) {
	for _, path := range s.stats.Keys() {
		info, _ := s.Stat(path)
		visit(path, info)
	}
}

// Canonical resolves the directory of an absolute path, but not its last element. The file and its
// directory need not exist yet.
func (s *Store) Canonical(path string) string {
	dir, name := filepath.Split(path)
	if dir == "" || dir == "/" {
		return filepath.Clean(path)
	}
	resolved := s.dirs.Get(dir, func() string {
		// Thousands of folders share their parents, which EvalSymlinks alone would look at again for each.
		inParent := s.Canonical(cmp.Or(strings.TrimRight(dir, "/"), "/"))
		if info, err := os.Lstat(inParent); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			if resolved, err := filepath.EvalSymlinks(inParent); err == nil {
				return resolved
			}
		}
		return inParent
	})
	if dir[:len(dir)-1] == resolved && name != "" && name != "." && name != ".." {
		return path
	}
	return filepath.Join(resolved, name)
}

// Open reads a file, or returns what an earlier call read.
func (s *Store) Open(path string) (File, error) {
	info, err := s.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, &FormatError{Path: path, Cause: "is not a regular file"}
	}
	path = s.Canonical(path)
	return s.files.Get(path, func() (File, error) {
		data, err := s.memory.load(path)
		if err != nil {
			return nil, err
		}
		return Parse(path, data, func(member string) (*Object, error) {
			file, err := s.Open(member)
			return AsObject(member, file, err)
		})
	})
}

// Text returns a text file's contents.
func (s *Store) Text(path string) (string, error) {
	file, err := s.Open(path)
	if err != nil {
		return "", err
	}
	if other, ok := file.(*Other); ok {
		return other.Text, nil
	}
	return "", &FormatError{Path: path, Cause: "is not a text file"}
}

// Close unmaps every file. Nothing read from the Store may be used afterwards.
func (s *Store) Close() { s.memory.release() }

// Owned copies names out of the files that they may point into, so that they outlive the Store.
func Owned(names []string) []string {
	copies := make([]string, len(names))
	for i, name := range names {
		copies[i] = strings.Clone(name)
	}
	return copies
}
