package audit

import (
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/artifact"
)

// unopened is a file that holds code, and that is not judged.
type unopened struct {
	path    string
	content artifact.Content
	part    *artifact.Artifact
	// refusal is set if only a flag or a tag keeps it from being judged.
	refusal string
}

// takeArchives returns the archives that are audited in their own right: all in a folder that has no program or
// library, and otherwise the packages at its top. The rest are more likely data.
func (inv *inventory) takeArchives() (paths []string) {
	inv.skipped = slices.DeleteFunc(inv.skipped, func(u unopened) bool {
		isPackage := slices.Contains([]string{".whl", ".conda", ".deb", ".rpm", ".appimage"}, strings.ToLower(path.Ext(u.path)))
		taken := u.content == artifact.Nested && u.part.Kind == artifact.Folder && !inv.options.Shallow &&
			(len(inv.binaries) == 0 && inv.declared(u.part) == nil || isPackage && path.Dir(u.path) == u.part.Top)
		if taken {
			paths = append(paths, inv.argument(u.path))
		}
		return taken
	})
	return paths
}
