package ninja

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
)

// separators are where Ninja cuts a path in a depfile: at all of these before 1.12, and at some since.
const separators = "&'\"?*;<>^`|"

// Rejoin restores the paths that Ninja cut into pieces. It keeps neither the separator nor a piece
// that it has seen before, so the disk decides. Relative names start at dir.
func Rejoin(names []string, dir string, isFile func(path string) bool) []string {
	missing := func(name string) bool { return !isFile(fspath.Absolute(dir, name)) }
	if !slices.ContainsFunc(names, missing) {
		return names
	}
	var joined []string
	used := map[string]bool{}
	var extend func(head string) bool
	extend = func(head string) (found bool) {
		folder, start := filepath.Split(head)
		entries, _ := os.ReadDir(fspath.Absolute(dir, folder))
		for _, entry := range entries {
			rest, ok := strings.CutPrefix(entry.Name(), start)
			next := strings.TrimLeft(rest, separators)
			if !ok || next == rest {
				continue
			}
			for _, piece := range names {
				first, _, _ := strings.Cut(piece, "/")
				path := head + strings.TrimSuffix(rest, next) + piece
				switch {
				case !strings.HasPrefix(next, first):
				case !missing(path):
					joined, used[piece], found = append(joined, path), true, true
				case extend(path):
					used[piece], found = true, true
				}
			}
		}
		return found
	}
	for _, name := range names {
		// Ninja drops the slash that ends a piece.
		if missing(name) && (extend(name) || extend(name+"/")) {
			used[name] = true
		}
	}
	whole := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return used[name] && missing(name) })
	slices.Sort(joined)
	return append(whole, slices.Compact(joined)...)
}
