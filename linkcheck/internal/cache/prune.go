package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const (
	maxEntries = 1000
	maxBytes   = 128 << 20
)

// prune removes the entries that were written longest ago, until the rest are within the limits.
// Folders belong to stores with limits of their own.
func prune(dir string, entries int, bytes int64) {
	listed, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range listed {
		if info, err := entry.Info(); err == nil && !info.IsDir() {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for i, file := range files {
		bytes -= file.Size()
		if i >= entries || bytes < 0 {
			os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}
