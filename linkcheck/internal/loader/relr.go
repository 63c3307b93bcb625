package loader

import (
	"regexp"
	"slices"

	"linkgraph/linkcheck/internal/objfile"
)

// relocates follows _dl_check_map_versions. A loader before 2.36 skips the table, and the program crashes, unless the
// file's need of GLIBC_ABI_DT_RELR stops it first.
func (g *glibc) relocates(file *objfile.Module) bool {
	const firstWithRELR = 36
	if file.NeedsRELRVersion() {
		return true
	}
	return g.minor >= firstWithRELR && (len(file.VersionNeeds) == 0 || !slices.Contains(file.Needed, "libc.so.6"))
}

// relocates is true from 1.2.4 on. The loader holds its version as a string of its own.
func (m *musl) relocates(*objfile.Module) bool {
	data, _ := m.fs.ReadFile(m.absolute(m.interpreter))
	return !regexp.MustCompile(`\x001\.(1\.\d+|2\.[0-3])\x00`).Match(data)
}
