package artifact

import (
	"slices"
	"strings"
)

// RealPathInAnyCase is FS.RealPath on a file system that ignores letter case, as those of Windows and macOS do.
// Where two names differ only by case, the one that is spelled as asked wins.
func (a *Artifact) RealPathInAnyCase(path string) (resolved string, ok bool) {
	for range maxLinks + strings.Count(path, "/") {
		found := a.view.resolve(path)
		if found.err == nil {
			return found.path, true
		}
		slash := strings.LastIndexByte(found.path, '/')
		dir, name := found.path[:slash+1], found.path[slash+1:]
		names := a.view.List(dir)
		at := slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
		if at < 0 || slices.Contains(names, name) {
			break
		}
		path = strings.TrimSuffix(dir+names[at]+"/"+found.left, "/")
	}
	return "", false
}
