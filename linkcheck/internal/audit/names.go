package audit

import (
	"path"
	"strings"
)

func looksLinkable(soname string) bool {
	matched, _ := path.Match("lib*", soname)
	return matched
}

func inNixStore(name string) bool { return strings.HasPrefix(name, "/nix/store/") }
