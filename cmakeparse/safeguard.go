package cmakeparse

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"linkgraph/cmakeparse/internal/fileapi"
)

// CMake does not check its last write to a file. On a full disk it replaces good files with truncated
// ones and may even exit with 0. It can make all of them again but the cache, which holds the user's settings.

const leastRoom = 1 << 20

// safeguarded calls run, which runs CMake, unless the disk is full. If it fails, the cache is still whole.
func (t *reader) safeguarded(run func() error) error {
	own := filepath.Dir(filepath.Join(t.BuildDir, fileapi.QueryFile))
	cache, backup := filepath.Join(t.BuildDir, cacheFile), filepath.Join(own, "cache.tmp")
	before, err := t.files.text(cache)
	if err != nil {
		return err
	}
	// A run that was killed leaves its files here.
	os.RemoveAll(own)
	if err = os.MkdirAll(own, 0o755); err == nil {
		err = tryRoom(own)
	}
	defer os.Remove(backup)
	if err == nil {
		err = os.WriteFile(backup, []byte(before), 0o644)
	}
	if err != nil {
		return fmt.Errorf("CMake was not run, since it could not write in %s (--no-configure reads the tree without it): %w", t.BuildDir, causeOf(err))
	}
	if err = run(); err == nil {
		return nil
	}
	if after, _ := t.files.text(cache); lostSettings(before, after) {
		err = errors.Join(err, os.Rename(backup, cache))
	}
	return err
}

// tryRoom writes, because a quota does not show in the file system's free space.
func tryRoom(dir string) error {
	path := filepath.Join(dir, "room.tmp")
	defer os.Remove(path)
	return os.WriteFile(path, make([]byte, leastRoom), 0o600)
}

func causeOf(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

func lostSettings(before, after string) bool {
	kept := parseCache(after)
	for name := range parseCache(before) {
		if _, ok := kept[name]; !ok {
			return true
		}
	}
	return after != before && !strings.HasSuffix(after, "\n")
}

// outOfRoom is no ConfigureError: the listfiles are not at fault, and a trial has not rejected them.
func (t *reader) outOfRoom(cause error) error {
	if t.files.root != "" {
		return fmt.Errorf("a trial run of CMake could not write in %s: %w; make room, or set TMPDIR", filepath.Dir(t.files.root), cause)
	}
	return fmt.Errorf("CMake could not write in %[1]s: %[2]w; make room, then run `cmake %[1]s` before building", t.BuildDir, cause)
}
