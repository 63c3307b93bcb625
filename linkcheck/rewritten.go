package linkcheck

import (
	"io/fs"
	"os"

	"linkgraph/linkcheck/internal/objfile"
)

// rewritten reports whether a file that the store saw has been changed or deleted since, so that an
// error may come from reading it half-written. Files that a build has added do not count.
func rewritten(store *objfile.Store) (changed bool) {
	store.Consulted(func(path string, then fs.FileInfo) {
		if !changed && then != nil && then.Mode().IsRegular() {
			now, err := os.Stat(path)
			changed = err != nil || now.Size() != then.Size() || !now.ModTime().Equal(then.ModTime())
		}
	})
	return changed
}
