package cmakeparse

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/cmakeparse/internal/genex"
	"linkgraph/cmakeparse/internal/trace"
)

// globSum sums up what the traced CONFIGURE_DEPENDS globs match now.
func (t *buildTree) globSum(calls *trace.Trace) [sha256.Size]byte {
	var text []byte
	for _, call := range calls.Calls {
		if call.Stack[0].Command == "file" && slices.Contains(genex.Split(call.Args), "CONFIGURE_DEPENDS") {
			text = fmt.Appendln(text, t.globMatches(genex.Split(call.Args), calls.Dirs[call.Dir].Path))
		}
	}
	return sha256.Sum256(text)
}

// globMatches repeats a file(GLOB).
func (t *buildTree) globMatches(args []string, dir string) []string {
	var matches []string
	for i := 2; i < len(args); i++ {
		pattern := args[i]
		switch pattern {
		case "RELATIVE", "LIST_DIRECTORIES":
			i++
			continue
		case "CONFIGURE_DEPENDS", "FOLLOW_SYMLINKS":
			continue
		}
		pattern = strings.ReplaceAll(fspath.Absolute(dir, pattern), "[!", "[^")
		folders, _ := filepath.Glob(filepath.Dir(pattern))
		for _, folder := range folders {
			// The slash makes the walk enter a folder that is a symbolic link.
			root := folder + "/"
			_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
				if ok, _ := filepath.Match(filepath.Base(pattern), filepath.Base(path)); ok && path != root {
					matches = append(matches, path)
				}
				if err == nil && entry.IsDir() {
					if path != root && (args[0] != "GLOB_RECURSE" || path == t.buildDir || entry.Name() == ".git") {
						return filepath.SkipDir
					}
					t.files.watch(filepath.Clean(path))
				}
				return nil
			})
		}
	}
	return matches
}
