package build

import "linkgraph/graph"

// Installation is what the install rules of a plan will do.
type Installation struct {
	Prefix string
	// Files are in the order of installing, so the last with a path wins.
	Files []InstalledFile
	// Dirs are the folders that install(DIRECTORY) makes, even if it puts nothing in them.
	Dirs []InstalledFile
	// Scripts are the steps whose effect is not in Files.
	Scripts []InstallScript
	// Texts holds, by path, the sources that the next configure run will write.
	Texts map[string]string
}

// InstalledFile is one file or symbolic link. Its paths are absolute.
type InstalledFile struct {
	Path, Source string
	// Type is the TYPE of CMake's file(INSTALL), such as SHARED_LIBRARY or FILE.
	Type      string
	Component string
	// Excluded is set if it is installed only when its component is named, and Optional if it may be absent.
	Excluded, Optional bool
	// Executable is set if it gets permission to run.
	Executable bool
	// RunPath is nil if the file keeps the one that it was linked with.
	RunPath *RunPathChange
	// Rule is the install() call. Template is the file that Source is configured from. Either may be empty.
	Rule     graph.Stack
	Template string
}

// RunPathChange replaces the entries Old of a run path with New. Both are joined by colons.
type RunPathChange struct {
	Old, New string
	// Whole is set if every entry goes, and not just Old.
	Whole bool
}

// InstallScript is an install(CODE), an install(SCRIPT), or a search for run-time dependencies.
type InstallScript struct {
	// Text is its code, as far as that can be read.
	Text string
	Rule graph.Stack
}
