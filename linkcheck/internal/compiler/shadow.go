package compiler

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
)

// Shadow shows a compiler other text for some files and hides others, since GCC has no option for that. It repeats folders
// under a scratch root at their own paths, with a symbolic link for each entry that is not replaced.
type Shadow struct {
	root string
	// dirs are the folders that are repeated, so that ".." in them stays under the root.
	dirs map[string]bool
	// replaced holds the canonical paths of the texts and of the hidden files, by file name.
	replaced map[string][]string
}

// NewShadow repeats the folders of the texts, those that the commands are known to read from, and all folders
// above those. canonical is as objfile.Store's, and the keys of texts and hidden are canonical. dirs must hold no
// system folder.
func NewShadow(root string, commands []*Command, dirs []string, texts map[string]string, hidden map[string]bool, canonical func(string) string) (*Shadow, error) {
	s := &Shadow{root: root, dirs: map[string]bool{}, replaced: map[string][]string{}}
	inDir := map[string][]string{}
	for _, path := range slices.AppendSeq(slices.Collect(maps.Keys(texts)), maps.Keys(hidden)) {
		dir, name := filepath.Dir(path), filepath.Base(path)
		dirs, inDir[dir], s.replaced[name] = append(dirs, dir), append(inDir[dir], name), append(s.replaced[name], path)
	}
	texts = maps.Clone(texts)
	for _, c := range commands {
		for _, path := range append(c.ForcedIncludes(), c.Source) {
			_, replaced := texts[canonical(path)]
			if text, err := os.ReadFile(path); err == nil && filepath.IsAbs(path) && !replaced && absoluteInclude().Match(text) {
				texts[canonical(path)] = string(text)
			}
		}
	}
	for _, dir := range dirs {
		for dir = filepath.Clean(dir); filepath.IsAbs(dir) && !s.dirs[dir]; dir = filepath.Dir(dir) {
			s.dirs[dir] = true
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(s.dirs)) {
		if err := os.MkdirAll(root+dir, 0o700); err != nil {
			return nil, err
		}
		entries, _ := os.ReadDir(dir) // a new target's folder is not there yet
		for _, name := range lists.Unique(append(lists.Distinct(entries, os.DirEntry.Name), inDir[canonical(dir+"/.")]...)) {
			var err error
			path := filepath.Join(dir, name)
			if text, replaced := texts[canonical(path)]; replaced {
				err = os.WriteFile(root+path, []byte(s.redirect(text)), 0o600)
			} else if !s.dirs[path] && !hidden[canonical(path)] {
				err = os.Symlink(path, root+path)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

var absoluteInclude = memo.Regexp(`(?m)^[ \t]*#[ \t]*include[ \t]*"(/[^"]*)"`)

// redirect keeps the absolute includes of a unity source or a precompiled header inside the shadow.
func (s *Shadow) redirect(text string) string {
	return absoluteInclude().ReplaceAllStringFunc(text, func(line string) string {
		path := absoluteInclude().FindStringSubmatch(line)[1]
		return `#include "` + s.path(path) + `"`
	})
}

// path returns where the compiler is to look for a file or folder. System folders keep their names, by
// which the compiler knows them.
func (s *Shadow) path(path string) string {
	if s == nil || !s.dirs[filepath.Clean(path)] && (!s.dirs[filepath.Dir(path)] || isDir(path)) {
		return path
	}
	return s.root + path
}

func (s *Shadow) real(path string) string {
	if s != nil {
		path = strings.TrimPrefix(path, s.root)
	}
	return filepath.Clean(path)
}

// bypassed reports whether a path that the compiler read leads to a real file that it was not to see.
func (s *Shadow) bypassed(path string) bool {
	return s != nil && len(s.replaced[filepath.Base(path)]) > 0 && slices.Contains(s.replaced[filepath.Base(path)], fspath.Resolved(path))
}
