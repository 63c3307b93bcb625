// Package settings reads a project's .linkgraph.toml and applies it, with the ignore comments of
// its listfiles, to findings.
package settings

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"linkgraph/cmd/linkgraph/internal/disk"
	"linkgraph/linkcheck/finding"
)

// FileName is the name of the settings file.
const FileName = ".linkgraph.toml"

// Settings are a project's choices. The zero value holds the defaults.
type Settings struct {
	// Path is the file that was read. It is empty for the defaults.
	Path string
	// BuildDir is absolute, or empty if the tree is to be found.
	BuildDir string
	// Config names a configuration of a multi-config tree. Empty means the tree's default.
	Config string
	// HostLibraries are patterns for SONAMEs that the running machine supplies.
	HostLibraries []string

	levels  map[ruleName]level
	ignores []ignore
}

// Load reads the nearest settings file at or above dir. Without one it returns the defaults.
func Load(dir string) (*Settings, error) { return read(nearest(dir)) }

// LoadFor is Load for a run in dir on a known build tree. From outside that tree's sources, their
// own settings come first: those around dir may be another project's.
func LoadFor(dir, buildDir string) (*Settings, error) {
	if source := disk.SourceDir(buildDir); source != "" && !leadsInto(dir, source) {
		if path := nearest(source); path != "" {
			return read(path)
		}
	}
	return Load(dir)
}

// ConfigFor returns Config if the tree has configurations to choose from, and otherwise "". The
// file is shared by people whose trees differ.
func (s *Settings) ConfigFor(buildDir string) string {
	if s.Config != "" && disk.CacheValue(buildDir, "CMAKE_GENERATOR") == "Ninja Multi-Config" {
		return s.Config
	}
	return ""
}

// Apply returns the findings that are not ignored, at the levels set, in their order. sourceDir is
// where their locations start; it is empty when there are no listfiles to read comments from.
func (s *Settings) Apply(sourceDir string, findings []finding.Finding) []finding.Finding {
	kept := make([]finding.Finding, 0, len(findings))
	comments := comments{sourceDir: sourceDir, files: map[string]*listing{}}
	for _, found := range findings {
		level := s.levels[ruleName(found.Rule)]
		if level == off || ignored(s.ignores, &found) || comments.ignore(&found) {
			continue
		}
		if level != "" {
			found.Severity = finding.Severity(level)
		}
		kept = append(kept, found)
	}
	return kept
}

// Blocks reports whether a finding that Apply returned should stop a commit: it is an error, or a
// link failure that uncompiled sources foretell and whose rule has not been lowered.
func (s *Settings) Blocks(found *finding.Finding) bool {
	return found.Severity == finding.Error || found.FromSources && s.levels[ruleName(found.Rule)] == ""
}

// nearest returns "" if there is no file. One that cannot be read is returned, to be reported.
func nearest(dir string) string {
	for at := range disk.Ancestors(dir) {
		path := filepath.Join(at, FileName)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return path
		}
	}
	return ""
}

// leadsInto compares folders by identity, since CMake and the shell may reach one by different links.
func leadsInto(dir, root string) bool {
	wanted, err := os.Stat(root)
	if err != nil {
		return false
	}
	for at := range disk.Ancestors(dir) {
		if info, err := os.Stat(at); err == nil && os.SameFile(info, wanted) {
			return true
		}
	}
	return false
}
