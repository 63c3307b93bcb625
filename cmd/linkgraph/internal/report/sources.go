package report

import (
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/cmd/linkgraph/internal/disk"
	"linkgraph/linkcheck/finding"
)

// sources spells places as code hosts do: paths from the repository's root, and UTF-16 columns.
type sources struct {
	dir, root string
	texts     map[string]string
}

func newSources(sourceDir string) *sources {
	return &sources{dir: sourceDir, root: repositoryOf(sourceDir), texts: map[string]string{}}
}

// repositoryOf falls back on the folder that GitHub Actions unpacks into when it has no git, then on dir.
func repositoryOf(dir string) string {
	if dir == "" {
		return ""
	}
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil || at == os.Getenv("GITHUB_WORKSPACE") {
			return at
		}
	}
	return dir
}

// path is absolute for a file outside the repository.
func (s *sources) path(file string) string {
	file = disk.Absolute(s.dir, file)
	if relative, ok := disk.Below(s.root, file); ok {
		return relative
	}
	return file
}

// text is empty for a file that cannot be read.
func (s *sources) text(file string) string {
	text, known := s.texts[file]
	if !known {
		text, _ = listfile.ReadFile(disk.Absolute(s.dir, file))
		s.texts[file] = text
	}
	return text
}

// column converts a column in bytes. It keeps one that the file does not have, as the best guess.
func (s *sources) column(at finding.Location) int {
	number := 0
	for line := range strings.Lines(s.text(at.File)) {
		number++
		if number == at.Line && at.Column >= 1 && at.Column <= len(line)+1 {
			return units(strings.TrimPrefix(line[:at.Column-1], byteOrderMark)) + 1
		}
	}
	return at.Column
}

// position returns the line and column of a byte offset, and false if the file has no such offset.
func (s *sources) position(file string, offset int) (line, column int, ok bool) {
	text := s.text(file)
	if offset < 0 || offset > len(text) {
		return 0, 0, false
	}
	before := strings.TrimPrefix(text[:offset], byteOrderMark)
	return strings.Count(before, "\n") + 1, units(before[strings.LastIndexByte(before, '\n')+1:]) + 1, true
}

const byteOrderMark = "\ufeff"

func units(text string) int { return len(utf16.Encode([]rune(text))) }
