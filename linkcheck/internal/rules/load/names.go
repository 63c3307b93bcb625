package load

import (
	"path"
	"strings"
)

// LooksLikeLibrary goes by a file's name alone.
func LooksLikeLibrary(name string) bool {
	return strings.HasSuffix(name, ".so") || strings.Contains(path.Base(name), ".so.")
}

// Stem gives the libx of /lib/libx.so.1.
func Stem(name string) string {
	name = path.Base(name)
	if at := strings.Index(name+".", ".so."); at >= 0 {
		return name[:at]
	}
	return name
}
