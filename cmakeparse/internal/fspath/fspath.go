// Package fspath says how paths stand to folders. Only Resolved reads the disk.
package fspath

import (
	"path/filepath"
	"slices"
	"strings"
)

// Absolute resolves a path that may be relative to dir.
func Absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// InAny reports whether path is one of the folders or lies below one. It compares text only.
func InAny(path string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(path+"/", dir+"/") })
}

// Resolved follows symbolic links. A path that leads nowhere is returned as it is.
func Resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
