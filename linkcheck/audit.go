package linkcheck

import (
	"context"

	"linkgraph/cmakeparse"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/audit"
	"linkgraph/linkcheck/internal/policy"
)

// AuditOptions describe where shipped files will run. The zero value is this machine, with no LD_LIBRARY_PATH.
type AuditOptions struct {
	// Root is a folder that stands in for this machine's file system.
	Root string
	// Target is the machine to run on: a baseline such as manylinux_2_28, musllinux_1_2 or glibc-2.31, a wheel's tag for
	// Windows or macOS, or the path of a root or an image. If it is empty, a wheel is held against its tag.
	Target string
	// Host is the program that loads the plugins. It may be empty.
	Host string
	// LibraryPath holds the entries of LD_LIBRARY_PATH.
	LibraryPath []string
	// Search holds folders of this machine in which, at any depth, to look for what is missing.
	Search []string
	// SelfContained counts a library outside the audited paths as missing, unless it is part of the core C
	// and C++ runtime, a host driver, or a graphics, display or sound library. The paths are taken to be moved.
	SelfContained bool
	// HostLibraries are patterns for SONAMEs that the running machine supplies, as it does GPU drivers.
	HostLibraries []string
	// ShipLibraries are patterns for the graphics, display and sound libraries that are not left to that machine.
	ShipLibraries []string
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
	// Baselines has one for each archive, and one for all files and folders. Roots and images have none.
	Baselines []OldestBaseline
	// Trusted has an entry for Windows, for macOS and for Python, if files use libraries of theirs that are known by name.
	Trusted []Trust
}

// Trust is what was not looked up, since a system's own libraries are known only by name.
type Trust struct {
	System    string   `json:"system"`
	Libraries []string `json:"libraries"`
	// Symbols counts the names that each artifact takes from them.
	Symbols int `json:"symbols"`
}

// OldestBaseline is the oldest kind of machine that has what an artifact needs.
type OldestBaseline struct {
	// Artifact is empty unless several were audited.
	Artifact string `json:"artifact"`
	// Name is a policy such as manylinux_2_28_x86_64 if there are no Libraries, and otherwise such as glibc-2.28_x86_64.
	// It is "none" if no policy has some version.
	Name string `json:"name"`
	// Distributions are some of the oldest that meet it.
	Distributions []string `json:"distributions"`
	// RaisedBy holds the newest version of each library that rules out the baseline before.
	RaisedBy []VersionUse `json:"raisedBy"`
	// Libraries are what the machine must have besides.
	Libraries []string `json:"libraries"`
}

// VersionUse is a symbol version, with the files that need it and their symbols.
type VersionUse struct {
	Version string   `json:"version"`
	Files   []string `json:"files"`
	Symbols []string `json:"symbols"`
}

// TargetNames lists the usual baselines.
func TargetNames() []string { return policy.Names() }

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

// Audit reports what will not load among ELF, PE and Mach-O files, folders, archives, packages and container images. It
// runs nothing. Files and folders are judged together, and each archive by itself. An error means that
// there is no verdict.
func Audit(ctx context.Context, paths []string, options AuditOptions) (*AuditReport, error) {
	return runAudit(ctx, paths, options.internal())
}

func runAudit(ctx context.Context, paths []string, options audit.Options) (*AuditReport, error) {
	result, err := audit.Run(ctx, paths, options)
	if err != nil {
		return nil, err
	}
	report := &AuditReport{
		Findings: append([]finding.Finding{}, result.Findings...), Files: result.Files, Closures: loadedFrom(result.Closures), Baselines: []OldestBaseline{},
		Trusted: []Trust{},
	}
	for _, trust := range result.Trusted {
		report.Trusted = append(report.Trusted, Trust(trust))
	}
	for _, b := range result.Baselines {
		oldest := OldestBaseline{b.Artifact, b.Name, append([]string{}, b.Distributions...), []VersionUse{}, append([]string{}, b.Libraries...)}
		for _, use := range b.RaisedBy {
			oldest.RaisedBy = append(oldest.RaisedBy, VersionUse{use.Version, use.Files, use.Symbols})
		}
		report.Baselines = append(report.Baselines, oldest)
	}
	return report, nil
}

func (o AuditOptions) internal() audit.Options {
	options := audit.Options{
		Root: o.Root, LibraryPath: o.LibraryPath, Search: o.Search, SelfContained: o.SelfContained, HostLibraries: o.HostLibraries,
		Target: o.Target, Host: o.Host, ShipLibraries: o.ShipLibraries,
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
