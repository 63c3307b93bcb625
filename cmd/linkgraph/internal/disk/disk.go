// Package disk says how paths stand to folders.
package disk

import (
	"path/filepath"
)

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
