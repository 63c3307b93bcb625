package objfile

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"linkgraph/linkcheck/internal/memo"
)

// Smaller files are read: that is faster than mapping them, and a process may hold only so many maps.
const mapFrom = 128 << 10

// Store opens each file of this machine once. It is safe for concurrent use.
type Store struct {
	stats memo.Results[string, fs.FileInfo]
	dirs  memo.Table[string, string]
	files memo.Results[string, File]

	mu     sync.Mutex
	mapped [][]byte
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
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			return resolved
		}
		return s.Canonical(strings.TrimRight(dir, "/"))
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
		data, err := s.load(path)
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

func (s *Store) load(path string) ([]byte, error) {
	// With O_NONBLOCK a pipe that has taken the file's place cannot hold the run up, and Go spares four calls of fcntl.
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() < mapFrom {
		data := make([]byte, info.Size())
		if _, err := io.ReadFull(file, data); err != nil {
			return nil, fmt.Errorf("%s changed while it was read: %w", path, err)
		}
		return data, nil
	}
	data, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE)
	if err != nil {
		return nil, &fs.PathError{Op: "mmap", Path: path, Err: err}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mapped = append(s.mapped, data)
	return data, nil
}

// Close unmaps every file. Nothing read from the Store may be used afterwards.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, data := range s.mapped {
		_ = unix.Munmap(data)
	}
	s.mapped = nil
}

// Owned copies names out of the files that they may point into, so that they outlive the Store.
func Owned(names []string) []string {
	copies := make([]string, len(names))
	for i, name := range names {
		copies[i] = strings.Clone(name)
	}
	return copies
}
