// Package sourcescan says which names C, C++ and CUDA sources mention, before anything is compiled.
//
// It follows the project's own includes and conditionals but never reads a system header, so some
// conditions cannot be decided. Both branches of those are scanned. Its answers are likely, not certain.
package sourcescan

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/memo"
)

// Unit is a source file and how it is compiled.
type Unit struct {
	Source string
	// Defines are spelled "A" or "A=1".
	Defines, IncludeDirs []string
}

// Mention is a place where an identifier appears.
type Mention struct {
	Name, File string
	Line       int
}

// Scanner lexes each file once. It is safe for concurrent use.
type Scanner struct {
	roots []string
	read  func(path string) (string, error)
	files memo.Table[string, *file]
}

// New returns a scanner that follows includes only into the roots, which are clean paths.
func New(roots []string, read func(path string) (string, error)) *Scanner {
	return &Scanner{roots: slices.Clone(roots), read: read}
}

// Mentions returns the first mention of each wanted identifier, sorted by name. Unreadable files are skipped.
func (s *Scanner) Mentions(units []Unit, wanted func(identifier string) bool) []Mention {
	q := &query{Scanner: s, wanted: wanted, found: map[string]Mention{}, candidates: map[*piece][]token{}}
	for _, unit := range units {
		if f := s.load(unit.Source); f != nil {
			newWalk(q, unit).scan(f, yes)
		}
	}
	return slices.SortedFunc(maps.Values(q.found), func(a, b Mention) int { return strings.Compare(a.Name, b.Name) })
}

// MentionsConditionally reports whether a file has the identifier inside an #if other than its include guard.
func (s *Scanner) MentionsConditionally(file, identifier string) bool {
	f := s.load(file)
	if f == nil {
		return false
	}
	depth := 0
	if f.guard != "" {
		depth--
	}
	for _, p := range f.pieces {
		depth += p.nesting()
		if depth > 0 && slices.ContainsFunc(p.names(), func(t token) bool { return t.text == identifier }) {
			return true
		}
	}
	return false
}

// load returns nil for a file that cannot be read.
func (s *Scanner) load(path string) *file {
	path = filepath.Clean(path)
	return s.files.Get(path, func() *file {
		text, err := s.read(path)
		if err != nil {
			return nil
		}
		return parseFile(path, text)
	})
}

func (s *Scanner) owns(path string) bool {
	return slices.ContainsFunc(s.roots, func(root string) bool { return fspath.Within(root, path) })
}
