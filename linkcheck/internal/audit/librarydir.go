package audit

import (
	"fmt"
	"io/fs"
	"path/filepath"

	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/rules/load"
)

// LibraryDir chooses where a bundle's new libraries go, and reports whether libraryPath lists that folder.
func LibraryDir(bundle string, libraryPath []string) (dir string, listed bool, err error) {
	top := hostLocation(bundle)
	for _, list := range libraryPath {
		for _, entry := range filepath.SplitList(list) {
			if fspath.Within(top, hostLocation(entry)) && entry != "" && entry[0] != '$' {
				return entry, true, nil
			}
		}
	}
	dir = filepath.Join(bundle, "lib")
	if !isDir(dir) {
		if fullest := fullestLibraryDir(bundle); fullest != "" {
			dir = fullest
		}
	}
	if !fspath.Within(top, hostLocation(dir)) {
		return "", false, fmt.Errorf("%s leads out of the bundle; name a folder inside it with --library-path", dir)
	}
	return dir, false, nil
}

// fullestLibraryDir returns the folder with the most files named lib*.so*, or "".
func fullestLibraryDir(bundle string) (fullest string) {
	counts := map[string]int{}
	_ = filepath.WalkDir(bundle+"/", func(name string, entry fs.DirEntry, err error) error {
		if dir := filepath.Dir(name); err == nil && !entry.IsDir() && load.LooksLikeLibrary(name) && looksLinkable(entry.Name()) && !loader.IsStub(name) {
			counts[dir]++
			if counts[dir] > counts[fullest] {
				fullest = dir
			}
		}
		return nil
	})
	return fullest
}
