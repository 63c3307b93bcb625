package loader

import (
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/memo"
)

// directory is one entry of a search path.
type directory struct {
	// name is absolute, unless it is relative and there is no working directory.
	name string
	// places holds its CPU subdirectories that exist, then itself.
	places []string
	files  memo.Table[string, *candidate]
}

// searchPath is shared by all objects that list the same directories.
type searchPath struct {
	dirs    []*directory
	answers memo.Table[string, *candidate]
}

// searchPath returns nil for an empty list.
func (s *system) searchPath(names []string) *searchPath {
	if len(names) == 0 {
		return nil
	}
	return s.searchPaths.Get(strings.Join(names, "\x00"), func() *searchPath {
		list := &searchPath{}
		for _, name := range names {
			if dir := s.directory(name); !slices.Contains(list.dirs, dir) {
				list.dirs = append(list.dirs, dir)
			}
		}
		return list
	})
}

func (s *system) directory(name string) *directory {
	if absolute := s.absolute(name); absolute != "" {
		name = trimSlashes(absolute)
	}
	return s.dirs.Get(name, func() *directory {
		if !path.IsAbs(name) {
			return &directory{name: path.Clean(name)}
		}
		return &directory{name: name, places: append(s.libc.subdirs(name), name)}
	})
}

// openIn returns the file that ends a search in a directory, or else one that was skipped.
func (s *system) openIn(dir *directory, name string) *candidate {
	return dir.files.Get(name, func() *candidate {
		result := absent
		for _, place := range dir.places {
			if c := s.open(join(place, name)); c.endsSearch() {
				return c
			} else if c != absent {
				result = c
			}
		}
		return result
	})
}

// query is one search for a name. Its methods report whether the search is over.
type query struct {
	*system
	name string
	by   *Object
	// record asks for tried to be filled, which only a failed search needs.
	record bool
	tried  []Place
	found  *candidate
	place  Place
}

func (q *query) along(list *searchPath, rule Rule, owner *Object) bool {
	if list == nil {
		return false
	}
	if q.record {
		return slices.ContainsFunc(list.dirs, func(dir *directory) bool {
			return q.try(q.openIn(dir, q.name), Place{Dir: dir.name, Rule: rule, Owner: owner})
		})
	}
	return q.try(list.answers.Get(q.name, func() *candidate {
		for _, dir := range list.dirs {
			if c := q.openIn(dir, q.name); c.endsSearch() {
				return c
			}
		}
		return absent
	}), Place{Rule: rule, Owner: owner})
}

func (q *query) file(path string, rule Rule) bool {
	return q.try(q.open(q.absolute(path)), Place{Dir: dirOf(path), Rule: rule})
}

func (q *query) try(c *candidate, place Place) bool {
	if c != absent {
		place.Dir, place.Skipped = dirOf(c.path), c.skipped
	}
	if q.record {
		q.tried = append(q.tried, place)
	}
	if !c.endsSearch() {
		return false
	}
	q.found, q.place = c, place
	return true
}

// These do not clean paths as package path does: ".." after a symbolic link must stay.

func join(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }

func trimSlashes(dir string) string { return dir[:max(1, len(strings.TrimRight(dir, "/")))] }

func dirOf(file string) string {
	if at := strings.LastIndexByte(file, '/'); at >= 0 {
		return file[:max(1, at)]
	}
	return "."
}
