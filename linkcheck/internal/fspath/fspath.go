// Package fspath says how paths stand to folders. It takes clean paths, and only Resolved reads the disk.
package fspath

import (
	"path/filepath"
	"strings"
)

// Below returns what follows dir in path, which is "" for dir itself. Nothing is below an empty dir.
func Below(dir, path string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(path, strings.TrimSuffix(dir, "/"))
	if !ok || dir == "" || rest != "" && rest[0] != '/' {
		return "", false
	}
	return strings.TrimPrefix(rest, "/"), true
}

// Absolute resolves a path that may be relative to dir.
func Absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Within reports whether path is dir or lies below it.
func Within(dir, path string) bool {
	_, ok := Below(dir, path)
	return ok
}

// Resolved follows symbolic links. A path that leads nowhere is returned as it is.
func Resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// Lib64Twin returns the path with lib64 for a last folder of lib, or the reverse. It is "" for any other.
func Lib64Twin(path string) string {
	dir := filepath.Dir(filepath.Clean(path))
	if other, ok := map[string]string{"lib": "lib64", "lib64": "lib"}[filepath.Base(dir)]; ok {
		return filepath.Join(dir, "..", other, filepath.Base(path))
	}
	return ""
}
