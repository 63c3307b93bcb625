package linkcheck

import (
	"context"

	"linkgraph/cmakeparse"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/audit"
)

// AuditOptions describe where shipped files will run. The zero value is this machine, with no LD_LIBRARY_PATH.
type AuditOptions struct {
	// Root is a folder that stands in for this machine's file system.
	Root string
	// LibraryPath holds the entries of LD_LIBRARY_PATH.
	LibraryPath []string
	// Search holds folders of this machine in which, at any depth, to look for what is missing.
	Search []string
	// SelfContained counts a library outside the audited paths as missing, unless it is part of the core C
	// and C++ runtime or a host driver.
	SelfContained bool
	// HostLibraries are patterns for SONAMEs that the running machine supplies, as it does GPU drivers.
	HostLibraries []string
	// MesonBuild is the Meson build folder, and Tree the CMake one, that the files were installed from.
	// Either may be unset.
	MesonBuild string
	Tree       *cmakeparse.Tree
	// Closures asks for AuditReport.Closures.
	Closures bool
	// Progress is told, never concurrently, what is being read. It may be nil.
	Progress func(text string)
}

// AuditReport is the result of an audit. No list is nil.
type AuditReport struct {
	Findings []finding.Finding
	// Files counts the programs and shared libraries that were judged.
	Files int
	// Closures has one tree for each program, and for each library that nothing loads.
	Closures []Loaded
}

// Loaded is a file that the loader is asked for, with what it asks for in turn.
type Loaded struct {
	Name string `json:"name"`
	// Path is empty if the file is not found.
	Path string `json:"path"`
	// Reason says, for a person, by which rule the loader takes it.
	Reason string `json:"reason"`
	// Dlopen is set for a file that is opened at run time.
	Dlopen bool `json:"dlopen"`
	// Needs is filled only where the file is first loaded.
	Needs []Loaded `json:"needs"`
}

// Audit reports what will not load among ELF files, folders, wheels, archives and container images. It
// runs nothing. Files and folders are judged together, and each archive by itself. An error means that
// there is no verdict.
func Audit(ctx context.Context, paths []string, options AuditOptions) (*AuditReport, error) {
	result, err := audit.Run(ctx, paths, options.internal())
	if err != nil {
		return nil, err
	}
	return &AuditReport{Findings: append([]finding.Finding{}, result.Findings...), Files: result.Files, Closures: loadedFrom(result.Closures)}, nil
}

func (o AuditOptions) internal() audit.Options {
	options := audit.Options{
		Root: o.Root, LibraryPath: o.LibraryPath, Search: o.Search, SelfContained: o.SelfContained, HostLibraries: o.HostLibraries,
		MesonBuild: o.MesonBuild, Tree: o.Tree.Plan(), Closures: o.Closures, Progress: o.Progress,
	}
	if o.Tree != nil {
		options.Locate = NewLocator(o.Tree).Locate
	}
	return options
}

func loadedFrom(nodes []audit.Node) []Loaded {
	loaded := make([]Loaded, len(nodes))
	for i, node := range nodes {
		loaded[i] = Loaded{Name: node.Name, Path: node.Path, Reason: node.Reason, Dlopen: node.Dlopen, Needs: loadedFrom(node.Needs)}
	}
	return loaded
}
