package linkcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"linkgraph/cmakeparse"
	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
)

// PackageOptions say which installed files to judge.
type PackageOptions struct {
	// Prefix is a folder that the package is installed in. If it is empty, the files are predicted from the tree.
	Prefix string
	// Components limits a prediction to these. Empty means a default install.
	Components []string
}

// Package is the result for an installed package. Its Report has consumers, and no targets.
type Package struct {
	Report
	Installed
}

// Installed describes what was judged.
type Installed struct {
	// Prefix is where the files are taken to be.
	Prefix string `json:"prefix"`
	// SearchedByLoader is set if the loader finds the libraries there with no run path, once ldconfig has run.
	SearchedByLoader bool `json:"searchedByLoader"`
	// FileCount counts every file. Binaries lists the programs, the libraries and the symbolic links to them.
	FileCount int      `json:"fileCount"`
	Binaries  []Binary `json:"binaries"`
	// Closures has what each of the report's Consumers links and loads, in the same order.
	Closures []Loaded `json:"-"`
}

// Binary is an installed program or library.
type Binary struct {
	// Path is under the prefix, unless it is absolute.
	Path string `json:"path"`
	// Link is the file that a symbolic link leads to.
	Link      string   `json:"link,omitempty"`
	RunPath   []string `json:"runPath,omitempty"`
	Component string   `json:"component,omitempty"`
}

// Consumer is the verdict on one use of a package.
type Consumer struct {
	// Name is an exported target, a .pc file, or a program's path under the prefix.
	Name string `json:"name"`
	// Kind is cmake, pkg-config or program.
	Kind string `json:"kind"`
	// Verdict is Passes, Fails or Unknown, and Reason says why it is Unknown.
	Verdict Outcome `json:"verdict"`
	Reason  string  `json:"reason,omitempty"`
	// Hidden is set when the settings or a baseline took out every finding that says why it fails.
	Hidden bool `json:"hidden,omitempty"`
}

var errWindowsPackage = errors.New("a package for Windows is not predicted; install it, and give the folder to audit")

// Package judges the installed package as its users will find it. It installs and links nothing.
func (c *Checker) Package(ctx context.Context, options PackageOptions) (*Package, error) {
	if c.plan.ForWindows {
		return nil, fmt.Errorf("%s: %w", c.plan.BuildDir, errWindowsPackage)
	}
	rules, err := cmakeparse.Installation(c.plan)
	if err == nil {
		err = options.validate(rules)
	}
	if err != nil {
		return nil, err
	}
	if len(rules.Files) == 0 && options.Prefix == "" {
		judged := &judgedPackage{Installed: Installed{Prefix: rules.Prefix, Binaries: []Binary{}}}
		judged.omitScripts(rules.Scripts, patch.NewEditor(c.plan, c.listfiles.read))
		return judged.result(nil), nil
	}
	own := c.forPackage(install.Built(c.plan, rules), options)
	defer own.Close()
	var result *Package
	err = own.withAnalysis(ctx, own.options.Targets, func(a *analysis) error {
		// A target that does not link is never installed.
		var failures []finding.Finding
		for _, d := range a.diagnoses[:len(a.diagnoses)-len(a.packaged.diagnoses)] {
			if d.Phase == finding.Link && options.Prefix == "" && a.selected != nil {
				failures = append(failures, d.Finding)
			}
		}
		if result = a.packaged.result(failures); a.Plan.Stale {
			result.omit(OmittedListfiles, "CMake has not run since they changed", nil, []string{a.Plan.BuildDir})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	c.project.applySettings(&result.Report, c.tree.SourceDir, c.listfiles.read)
	return result, nil
}

// forPackage returns a Checker that compiles only for the installed targets. The caller must close it before c.
func (c *Checker) forPackage(installed []string, chosen PackageOptions) *Checker {
	options := c.options
	options.Package, options.Targets, options.Compile.Budget = true, installed, cmp.Or(options.Compile.Budget, NoBudget)
	if chosen.Prefix != "" || len(installed) == 0 {
		options.Compile.Mode = CompileNever
	}
	own := newChecker(c.project, c.tree, options)
	if own.installing = chosen; c.base != nil {
		own.base, own.compiler = c.base, c.compiler
	}
	return own
}

func (o PackageOptions) validate(rules *build.Installation) error {
	if o.Prefix != "" && len(o.Components) > 0 {
		return errors.New("components can be chosen only for a prediction; a prefix is judged as it is")
	}
	known := lists.Sorted(lists.Distinct(rules.Files, func(file build.InstalledFile) string { return file.Component }))
	for _, name := range o.Components {
		if !slices.Contains(known, name) {
			return fmt.Errorf("no file is installed with the component %q; the project has %s", name, cmp.Or(prose.List(known, 8), "none"))
		}
	}
	return nil
}

// Package judges what is installed in a prefix, under the project's settings. No tree is read.
func (p Project) Package(ctx context.Context, chosen PackageOptions, options Options) (*Package, error) {
	p, err := p.withSettings()
	if err == nil {
		err = chosen.validate(&build.Installation{})
	}
	if err != nil {
		return nil, err
	}
	options.HostLibraries = slices.Concat(p.settings.HostLibraries, options.HostLibraries)
	store := &objfile.Store{}
	defer store.Close()
	var judged *judgedPackage
	err = objfile.Guard(func() error {
		tree, err := install.Read(ctx, chosen.Prefix, store, nil, nil)
		if err == nil {
			judged, err = judgeInstalled(ctx, tree, store, options, patch.NewEditor(&build.Plan{}, listfile.ReadFile))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	result := judged.result(nil)
	p.applySettings(&result.Report, "", listfile.ReadFile)
	return result, nil
}
