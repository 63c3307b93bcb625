package cmakeparse

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"linkgraph/cmakeparse/internal/fspath"
)

const (
	mostCopies, copiesSize   = 8, 4 << 30
	mostRecords, recordsSize = 200, 1 << 30
	leastRoom                = 1 << 20
	temporaryPrefix          = "linkgraph-tree-"
)

// CMake would quote a path, or spell an object's name differently, because of any other character in the root.
var plainPath = lazyRegexp(`^/[\w./-]*$`)

// scratch is a locked folder that stands for "/".
type scratch struct {
	root      string
	lock      *os.File
	temporary bool
}

// cachePath returns the start of the names of a tree's record and copies, or "" if there is no cache folder.
func cachePath(buildDir string) string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	sum := sha256.Sum256([]byte(buildDir))
	return filepath.Join(dir, "linkgraph", "trees", fmt.Sprintf("%x", sum[:6]))
}

// openScratch takes the first of a tree's copies that is not in use, or else a temporary folder.
func openScratch(buildDir string) (*scratch, error) {
	kept := cachePath(buildDir)
	if kept != "" && os.MkdirAll(filepath.Dir(kept), 0o700) == nil {
		dir := fspath.Resolved(filepath.Dir(kept))
		for n := 0; n < mostCopies && plainPath().MatchString(dir); n++ {
			root := fmt.Sprintf("%s/%s-%d", dir, filepath.Base(kept), n)
			_ = os.Mkdir(root, 0o700)
			if s := claim(root); s != nil && s.tryRoom() == nil {
				return s, nil
			} else if s != nil {
				s.remove()
				break
			}
		}
	}
	return openTemporary()
}

// openTemporary also removes the folders of runs that were killed.
func openTemporary() (*scratch, error) {
	dir := fspath.Resolved(os.TempDir())
	if !plainPath().MatchString(dir) {
		dir = fspath.Resolved("/tmp")
	}
	for _, left := range newFiles().entries(dir, temporaryPrefix) {
		if s := claim(left); s != nil {
			s.remove()
		}
	}
	for {
		root, err := os.MkdirTemp(dir, temporaryPrefix)
		if err != nil {
			return nil, err
		}
		// Another run may have swept the folder away before it was locked.
		if s := claim(root); s != nil {
			s.temporary = true
			if err := s.tryRoom(); err != nil {
				s.remove()
				return nil, fmt.Errorf("cannot write in %s: %w", dir, err)
			}
			return s, nil
		}
	}
}

// claim returns nil if the folder is in use or gone.
func claim(root string) *scratch {
	lock, err := os.OpenFile(root, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil
	}
	if tryLock(lock) {
		held, _ := lock.Stat()
		if now, err := os.Lstat(root); err == nil && os.SameFile(held, now) {
			return &scratch{root: root, lock: lock}
		}
	}
	_ = lock.Close()
	return nil
}

// tryRoom writes, because a quota does not show in the file system's free space.
func (s *scratch) tryRoom() error {
	path := filepath.Join(s.root, "room")
	defer os.Remove(path)
	err := os.WriteFile(path, make([]byte, leastRoom), 0o600)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

func (s *scratch) remove() {
	s.temporary = true
	_ = s.close()
}

func (s *scratch) close() (err error) {
	if s.temporary {
		err = os.RemoveAll(s.root)
	}
	// A daemon that CMake started may have inherited the lock.
	_ = unix.Flock(int(s.lock.Fd()), unix.LOCK_UN)
	return errors.Join(err, s.lock.Close())
}

// sizeFile, in a copy, holds the copy's size. It spares trimCache a walk, and is there only after a finished run.
const sizeFile = "size"

func (s *scratch) noteSize(size int64) {
	_ = os.WriteFile(filepath.Join(s.root, sizeFile), fmt.Append(nil, size), 0o600)
}

// trimCache drops the copies and records that were written longest ago, until the rest are within the limits.
func trimCache(dir string) {
	copies, records := map[string]stamp{}, map[string]stamp{}
	for _, path := range newFiles().entries(dir, "") {
		if strings.Contains(filepath.Base(path), ".") {
			records[path] = stampOf(os.Stat(path))
			continue
		}
		text, _ := os.ReadFile(filepath.Join(path, sizeFile))
		size, _ := strconv.ParseInt(string(text), 10, 64)
		copies[path] = stamp{Size: size, Time: stampOf(os.Stat(path)).Time}
	}
	for _, path := range beyond(records, mostRecords, recordsSize) {
		_ = os.Remove(path)
	}
	for _, path := range beyond(copies, mostCopies, copiesSize) {
		if s := claim(path); s != nil {
			s.remove()
		}
	}
}

// beyond returns the oldest files that exceed a count or a size. The newest is always kept.
func beyond(stamps map[string]stamp, count int, size int64) []string {
	paths := slices.Collect(maps.Keys(stamps))
	slices.SortFunc(paths, func(a, b string) int { return cmp.Compare(stamps[b].Time, stamps[a].Time) })
	for i, path := range paths {
		size -= stamps[path].Size
		if i >= count || i > 0 && size < 0 {
			return paths[i:]
		}
	}
	return nil
}
