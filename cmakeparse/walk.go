package cmakeparse

import (
	"io/fs"
	"os"
	"runtime"
	"sync"
	"time"
)

// coarsestTick is the longest that a file system gives different writes the same time.
const coarsestTick = 2 * time.Second

// listing is a folder's entries while it has this stamp.
type listing struct {
	stamp   stamp
	entries []fs.DirEntry
}

// walk visits what is below a folder of the copy, and names each entry by the path that it stands for.
func (m *mirror) walk(dir string, visit func(path string, entry fs.DirEntry) (enter bool, err error)) error {
	now, listed := stampOf(os.Lstat(m.root+dir)), m.listings[dir]
	if now != listed.stamp {
		settled := time.Since(time.Unix(0, now.Time)) > coarsestTick
		entries, err := os.ReadDir(m.root + dir)
		if err != nil {
			return err
		}
		listed = listing{now, entries}
		if settled {
			m.listings[dir] = listed
		}
	}
	for _, entry := range listed.entries {
		path := dir + "/" + entry.Name()
		enter, err := visit(path, entry)
		if err == nil && enter && entry.IsDir() {
			err = m.walk(path, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// stamps returns those of the copy's regular files, but for a repository's.
func (m *mirror) stamps() (map[string]stamp, error) {
	var paths []string
	err := m.walk("", func(path string, entry fs.DirEntry) (bool, error) {
		if entry.Type().IsRegular() {
			paths = append(paths, path)
		}
		return entry.Name() != ".git", nil
	})
	stamps := make([]stamp, len(paths))
	onEveryCore(len(paths), func(i int) { stamps[i] = stampOf(os.Lstat(m.root + paths[i])) })
	byPath := make(map[string]stamp, len(paths))
	for i, path := range paths {
		byPath[path] = stamps[i]
	}
	return byPath, err
}

func onEveryCore(count int, work func(i int)) {
	var workers sync.WaitGroup
	cores := runtime.GOMAXPROCS(0)
	for first := range cores {
		workers.Go(func() {
			for i := first; i < count; i += cores {
				work(i)
			}
		})
	}
	workers.Wait()
}
