package lsp

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/cmd/linkgraph/internal/disk"
)

// source is a file as it was analysed.
type source struct {
	file realPath
	text string
}

// place is a part of a source.
type place struct {
	source
	span
}

// sources holds listfiles by the path that CMake uses. It does not change once read.
type sources map[string]source

func isListfile(path string) bool {
	return (filepath.Base(path) == "CMakeLists.txt" || filepath.Ext(path) == ".cmake") && !strings.Contains(path, "/CMakeFiles/")
}

// hasListfile tells CMake's files, whatever their names, from C and C++ files.
func (s sources) hasListfile(file realPath) bool {
	for _, read := range s {
		if read.file == file {
			return true
		}
	}
	return isListfile(string(file))
}

func readSources(paths []string) sources {
	read := sources{}
	for _, path := range paths {
		if _, done := read[path]; done {
			continue
		}
		if text, err := listfile.ReadFile(path); err == nil {
			read[path] = source{resolve(path), text}
		}
	}
	return read
}

// at falls back on the disk for a file that CMake does not read. The text is empty if that fails.
func (s sources) at(path string) source {
	if known, ok := s[path]; ok {
		return known
	}
	text, _ := listfile.ReadFile(path)
	return source{resolve(path), text}
}

// writtenSince reports whether a file was written after a time, and now differs from its earlier text.
func (s sources) writtenSince(start time.Time, earlier sources) bool {
	for path, now := range s {
		info, err := os.Stat(path)
		if err == nil && now != earlier[path] && info.ModTime().After(start) && info.ModTime().Before(time.Now()) {
			return true
		}
	}
	return false
}

// onDisk reports whether the file still has this text.
func (s source) onDisk() bool {
	text, err := listfile.ReadFile(string(s.file))
	return err == nil && text == s.text
}

// line returns a line, counted from 1, without the blanks around it.
func (s source) line(number int) place {
	line := visibleLine(s.text, number-1)
	content := strings.TrimLeft(s.text[line.start:line.end], " \t")
	start := line.end - len(content)
	return place{s, span{start, start + len(strings.TrimRight(content, " \t"))}}
}

// absolute gives the clean form, which is the key of sources.
func absolute(dir, path string) string { return filepath.Clean(disk.Absolute(dir, path)) }
