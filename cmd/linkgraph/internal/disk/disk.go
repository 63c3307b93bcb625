// Package disk finds and reads the files of a project, for the parts of the command that have no loaded tree to ask.
package disk

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
)

// Read refuses a file over a limit in bytes, and a pipe or a device, which might never end.
func Read(path string, limit int64) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > limit) {
		return nil, fmt.Errorf("%s is not a regular file of at most %d MiB", path, limit>>20)
	}
	return os.ReadFile(path)
}

// Absolute resolves a path that may be relative to dir.
func Absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Below returns path relative to dir, and whether it is dir or lies inside. It follows no link.
func Below(dir, path string) (relative string, ok bool) {
	relative, err := filepath.Rel(dir, path)
	return relative, err == nil && dir != "" && filepath.IsLocal(relative)
}

// Ancestors yields dir itself first.
func Ancestors(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		at, err := filepath.Abs(dir)
		for err == nil && yield(at) && at != filepath.Dir(at) {
			at = filepath.Dir(at)
		}
	}
}
