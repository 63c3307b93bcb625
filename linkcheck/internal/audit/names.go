package audit

import (
	"path"
	"strings"
)

func looksLikeLibrary(name string) bool {
	return strings.HasSuffix(name, ".so") || strings.Contains(path.Base(name), ".so.")
}

// stemOf gives the libx of /lib/libx.so.1.
func stemOf(name string) string {
	name = path.Base(name)
	if at := strings.Index(name+".", ".so."); at >= 0 {
		return name[:at]
	}
	return name
}

func looksLinkable(soname string) bool {
	matched, _ := path.Match("lib*", soname)
	return matched
}

// isStub goes by the folder, since a stub is made to look like the real library.
func isStub(name string) bool { return isStubsDir(path.Dir(name)) }

func isStubsDir(dir string) bool { return path.Base(dir) == "stubs" }

func inNixStore(name string) bool { return strings.HasPrefix(name, "/nix/store/") }
