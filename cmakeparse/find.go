package cmakeparse

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNoTree says that Find saw no build tree.
var ErrNoTree = errors.New("no CMake build tree found")

// FindAll returns the build trees that belong to dir: the one that holds it, or else those of the
// nearest project, up to three folders down or right beside it.
func FindAll(dir string) []string {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil
	}
	for at := dir; ; at = filepath.Dir(at) {
		if exists(filepath.Join(at, cacheFile)) {
			return []string{at}
		}
		if at == dir || exists(filepath.Join(at, "CMakeLists.txt")) {
			found := treesBelow(at, 3)
			if at != dir {
				found = treesOf(at, found)
			}
			if len(found) == 0 {
				found = treesOf(at, treesBelow(filepath.Dir(at), 1))
			}
			if len(found) > 0 {
				return distinct(found)
			}
		}
		if at == filepath.Dir(at) || exists(filepath.Join(at, ".git")) {
			return nil
		}
	}
}

// Find returns the only build tree that belongs to dir.
func Find(dir string) (string, error) {
	found := FindAll(dir)
	switch len(found) {
	case 0:
		return "", fmt.Errorf("%w in or around %s; configure one with `cmake -B build`, or name it with -B", ErrNoTree, dir)
	case 1:
		return found[0], nil
	}
	return "", fmt.Errorf("found %d build trees; pick one with -B: %s", len(found), strings.Join(found, ", "))
}

// distinct keeps one name for each tree: its own, if that is among the links to it.
func distinct(trees []string) []string {
	var kept []string
	for _, tree := range trees {
		at := slices.IndexFunc(kept, func(other string) bool { return sameFile(tree, other) })
		if at < 0 {
			kept = append(kept, tree)
		} else if info, err := os.Lstat(tree); err == nil && info.IsDir() {
			kept[at] = tree
		}
	}
	return kept
}

func treesBelow(dir string, depth int) []string {
	entries, _ := os.ReadDir(dir)
	var found []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case entry.Type().IsRegular() || entry.Name() == ".git" || entry.Name() == "node_modules":
		case exists(filepath.Join(path, cacheFile)):
			found = append(found, path)
		case depth > 1 && entry.IsDir() && !exists(filepath.Join(path, "CMakeLists.txt")):
			found = append(found, treesBelow(path, depth-1)...)
		}
	}
	return found
}

func treesOf(source string, trees []string) []string {
	return slices.DeleteFunc(trees, func(tree string) bool {
		entries, _ := ReadCache(tree)
		return !sameFile(entries["CMAKE_HOME_DIRECTORY"], source)
	})
}
