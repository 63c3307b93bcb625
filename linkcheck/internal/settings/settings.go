// Package settings reads a project's .linkgraph.toml and applies it, with the ignore comments of
// its listfiles, to findings.
package settings

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"linkgraph/cmakeparse"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/matrix"
)

// FileName is the name of the settings file.
const FileName = ".linkgraph.toml"

// Settings are a project's choices. The zero value holds the defaults. A nil one also
// disregards ignore comments.
type Settings struct {
	// BuildDir is absolute, or empty if the tree is to be found.
	BuildDir string
	// Config names a configuration of a multi-config tree. Empty means the tree's default.
	Config string
	// HostLibraries are patterns for SONAMEs that the running machine supplies.
	HostLibraries []string
	// ShipLibraries are patterns for the graphics, display and sound libraries that a bundle takes along.
	ShipLibraries []string
	// Platforms are those to warn about.
	Platforms []string
	Compile   Compile
	Matrix    matrix.Choice

	levels  map[ruleName]level
	ignores []ignore
}

// Load reads the nearest settings file at or above dir, which may name only the given rules. Without one
// it returns the defaults. buildDir may be empty.
func Load(dir, buildDir string, ruleNames []string) (*Settings, error) {
	for _, path := range Candidates(dir, buildDir) {
		// A file that cannot be read is taken, to be reported.
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return read(path, ruleNames)
		}
	}
	return &Settings{}, nil
}

// Candidates lists where Load looks, in order. From outside a tree's sources, their own settings come
// first: those around dir may be another project's.
func Candidates(dir, buildDir string) []string {
	dirs := ancestors(dir)
	if source := cacheValue(buildDir, "CMAKE_HOME_DIRECTORY"); source != "" && !holdsSameFolder(dirs, source) {
		dirs = append(ancestors(source), dirs...)
	}
	for i := range dirs {
		dirs[i] = filepath.Join(dirs[i], FileName)
	}
	return dirs
}

// cacheValue leaves a fault of the cache to be reported when the tree is loaded.
func cacheValue(buildDir, name string) string {
	if buildDir == "" {
		return ""
	}
	cache, _ := cmakeparse.ReadCache(buildDir)
	return cache[name]
}

// ConfigFor returns Config if the tree has configurations to choose from, and otherwise "". The
// file is shared by people whose trees differ.
func (s *Settings) ConfigFor(buildDir string) string {
	if s != nil && s.Config != "" && cacheValue(buildDir, "CMAKE_GENERATOR") == "Ninja Multi-Config" {
		return s.Config
	}
	return ""
}

// Apply returns the findings that are not ignored, at the levels set, in their order. sourceDir is
// where their locations start; it is empty when there are no listfiles to read comments from.
func (s *Settings) Apply(findings []finding.Finding, sourceDir string, read func(path string) (string, error)) []finding.Finding {
	if s == nil {
		return findings
	}
	kept := make([]finding.Finding, 0, len(findings))
	comments := comments{sourceDir: sourceDir, read: read, files: map[string]*listing{}}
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
// link failure that uncompiled sources predict and whose rule has not been lowered.
func (s *Settings) Blocks(found *finding.Finding) bool {
	return found.Severity == finding.Error || found.FromSources && (s == nil || s.levels[ruleName(found.Rule)] == "")
}

// ancestors starts with dir itself.
func ancestors(dir string) []string {
	at, _ := filepath.Abs(dir)
	dirs := []string{at}
	for at != filepath.Dir(at) {
		at = filepath.Dir(at)
		dirs = append(dirs, at)
	}
	return dirs
}

// holdsSameFolder compares by identity, since CMake and the shell may reach a folder by different links.
func holdsSameFolder(dirs []string, folder string) bool {
	wanted, err := os.Stat(folder)
	return err == nil && slices.ContainsFunc(dirs, func(dir string) bool {
		info, err := os.Stat(dir)
		return err == nil && os.SameFile(info, wanted)
	})
}
