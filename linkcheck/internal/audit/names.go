package audit

import (
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/rules/load"
)

func looksLinkable(soname string) bool {
	matched, _ := path.Match("lib*", soname)
	return matched
}

func inNixStore(name string) bool { return strings.HasPrefix(name, "/nix/store/") }

// looksLikeAnyLibrary knows the names of libraries on every system.
func looksLikeAnyLibrary(name string) bool {
	return load.LooksLikeLibrary(name) || slices.Contains([]string{".dylib", ".dll", ".pyd"}, strings.ToLower(path.Ext(name)))
}
