package loader

import (
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/fspath"
)

func usesOrigin(entry string) bool {
	return strings.Contains(entry, "$ORIGIN") || strings.Contains(entry, "${ORIGIN}")
}

// trusted keeps $ORIGIN only where it leads into a default directory.
func (g *glibc) trusted(entries []string, origin func() string) []string {
	return slices.DeleteFunc(slices.Clone(entries), func(entry string) bool {
		dir := path.Clean(g.substitute(entry, origin, ""))
		return usesOrigin(entry) && !slices.ContainsFunc(g.defaultDirs, func(system string) bool { return fspath.Within(system, dir) })
	})
}

// trusted drops the whole list if any entry has $ORIGIN.
func (*musl) trusted(entries []string, _ func() string) []string {
	if slices.ContainsFunc(entries, usesOrigin) {
		return nil
	}
	return entries
}
