package cmakeparse

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
)

// A link to what lies beside the project would let CMake write there. So the copy starts without it, and
// gains what the build system names and what a run of CMake turns out to ask for.

// wantBeside asks for the folder around a path outside the project, or for just the path where that folder
// holds the project too.
func (c *privateCopy) wantBeside(path string) {
	known := func(path string) bool { return fspath.InAny(path, c.dirs...) || fspath.InAny(path, c.beside...) }
	holdsProject := func(dir string) bool { return holdsAny(dir, c.dirs) }
	if known(path) || holdsProject(path) {
		return
	}
	matches := []string{path}
	if info, err := os.Stat(path); (err != nil || !info.IsDir()) && !holdsProject(filepath.Dir(path)) {
		matches[0] = filepath.Dir(path)
	} else if err != nil {
		matches, _ = filepath.Glob(path)
	}
	for _, match := range matches {
		if exists(match) && !known(match) && !holdsProject(match) {
			c.beside = append(c.beside, match)
		}
	}
}

// wantTraced looks for paths that leave the project in the arguments of a run.
func (c *privateCopy) wantTraced(trace []byte) {
	root, dir := []byte(c.root), c.tree.sourceDir
	for line := range bytes.Lines(trace) {
		if !bytes.Contains(line, []byte("..")) && !c.leavesProject(line, root) {
			continue
		}
		var call struct {
			Args []string
			File string
		}
		if json.Unmarshal(line, &call) != nil {
			// The text trace of CMake 3.16.
			file, args, _ := strings.Cut(string(line), "(")
			call.File, call.Args = file, strings.Fields(strings.ReplaceAll(args, "(", " "))
		}
		if file, copied := strings.CutPrefix(call.File, c.root); copied && filepath.Base(file) == "CMakeLists.txt" {
			dir = filepath.Dir(file)
		}
		for _, word := range strings.FieldsFunc(strings.Join(call.Args, ";"), func(r rune) bool { return r == ';' || r == '>' }) {
			paths := strings.Split(word, c.root)[1:]
			if strings.HasPrefix(word, "../") {
				paths = append(paths, word)
			}
			for _, path := range paths {
				c.wantBeside(filepath.Clean(fspath.Absolute(dir, path)))
			}
		}
	}
}

// leavesProject is a cheap test on a raw line, which spares most lines from being decoded.
func (c *privateCopy) leavesProject(line, root []byte) bool {
	for _, rest := range bytes.Split(line, root)[1:] {
		inside := func(dir string) bool {
			return len(rest) > len(dir) && string(rest[:len(dir)]) == dir && strings.IndexByte(`/";`, rest[len(dir)]) >= 0
		}
		if !slices.ContainsFunc(c.dirs, inside) {
			return true
		}
	}
	return false
}
