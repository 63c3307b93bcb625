// Package ldconf reads the files with which a system tells ld and the loader where libraries are.
package ldconf

import (
	"path"
	"slices"
	"strings"
)

const maxFiles = 1000

// Reader is the part of a file system that ld.so.conf needs.
type Reader struct {
	Text func(path string) (string, error)
	// List returns the names in a directory, sorted.
	List func(dir string) []string
}

// Dirs returns the directories that /etc/ld.so.conf and its includes list, in order.
func Dirs(r Reader) []string {
	var dirs, seen []string
	var read func(file string)
	read = func(file string) {
		if slices.Contains(seen, file) || len(seen) == maxFiles {
			return
		}
		seen = append(seen, file)
		text, _ := r.Text(file)
		for line := range strings.Lines(text) {
			line, _, _ = strings.Cut(line, "#")
			words := strings.Fields(line)
			if len(words) > 1 && words[0] == "include" {
				for _, included := range r.matches(path.Dir(file), words[1:]) {
					read(included)
				}
			} else if len(words) > 0 && path.IsAbs(words[0]) {
				dir, _, _ := strings.Cut(strings.TrimSpace(line), "=")
				dirs = append(dirs, path.Clean(dir))
			}
		}
	}
	read("/etc/ld.so.conf")
	return dirs
}

func (r Reader) matches(base string, patterns []string) []string {
	var files []string
	for _, pattern := range patterns {
		if !path.IsAbs(pattern) {
			pattern = path.Join(base, pattern)
		}
		for _, name := range r.List(path.Dir(pattern)) {
			if ok, _ := path.Match(path.Base(pattern), name); ok {
				files = append(files, path.Join(path.Dir(pattern), name))
			}
		}
	}
	return files
}
