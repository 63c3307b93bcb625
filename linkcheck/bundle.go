package linkcheck

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/audit"
	"linkgraph/linkcheck/internal/bundle"
)

// BundleOptions say how to complete a bundle. Search, LibraryPath, HostLibraries, ShipLibraries, Target and
// Progress are as in AuditOptions.
type BundleOptions struct {
	Search, LibraryPath, HostLibraries, ShipLibraries []string
	Target                                            string
	// Relocate also sets run paths, so that the folder works wherever it is moved. It takes from this machine what
	// is not under Search, and leaves graphics, display and sound libraries to the machine that runs it.
	Relocate bool
	// Dlopen also copies the libraries that files open at run time and do not declare required.
	Dlopen bool
	// DryRun changes nothing.
	DryRun   bool
	Progress func(text string)
}

// BundleReport is the result of Bundle. No list is nil.
type BundleReport struct {
	Copies []Copy
	// Edits are those of Relocate.
	Edits []BundleEdit
	// LibraryDir is where the copies go: the first entry of LibraryPath inside the bundle, or else the
	// bundle's own library folder.
	LibraryDir string
	// NeedsLibraryPath is set when LibraryDir is not in LibraryPath, and run paths alone do not lead to it.
	NeedsLibraryPath bool
	// Audit judges the bundle as self-contained, with LibraryDir on LD_LIBRARY_PATH. After a dry run it
	// leaves out what the copies would fix.
	Audit *AuditReport
}

// Copy is one library brought into a bundle.
type Copy struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// BundleEdit is one change to a file of a bundle.
type BundleEdit struct {
	File string `json:"file"`
	// Kind is "run path", "needed library", "interpreter" or "link". Before is empty for the last two.
	Kind   string `json:"kind"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Bundle copies into a folder the libraries that it lacks, and theirs in turn, each under the name by which
// it is needed. Without Relocate it overwrites nothing. It never copies the core runtime, a host driver or a stub.
func Bundle(ctx context.Context, dir string, options BundleOptions) (*BundleReport, error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", dir)
	}
	given := AuditOptions{
		Search: options.Search, LibraryPath: options.LibraryPath, HostLibraries: options.HostLibraries, ShipLibraries: options.ShipLibraries,
		Target: options.Target, SelfContained: true, Progress: options.Progress,
	}.internal()
	given.Shallow = true
	libraryDir, listed, err := audit.LibraryDir(dir, options.LibraryPath)
	if err != nil {
		return nil, err
	}
	report := &BundleReport{Copies: []Copy{}, Edits: []BundleEdit{}, LibraryDir: libraryDir}
	if options.Relocate {
		if err := report.relocate(ctx, dir, given, options); err != nil {
			return nil, err
		}
		return report, nil
	}
	assumed := given
	if !listed {
		assumed.LibraryPath = append(slices.Clone(given.LibraryPath), libraryDir)
	}
	if err := report.fill(ctx, dir, assumed, options); err != nil {
		return nil, err
	}
	if report.Audit, err = runAudit(ctx, []string{dir}, assumed); err != nil {
		return nil, err
	}
	if options.DryRun {
		report.Audit.Findings = slices.DeleteFunc(report.Audit.Findings, report.fixes)
	} else if !listed {
		unaided, err := runAudit(ctx, []string{dir}, given)
		if err != nil {
			return nil, err
		}
		report.NeedsLibraryPath = countAbsences(unaided) > countAbsences(report.Audit)
	}
	return report, nil
}

// fill goes round again after copying, since a copy may open libraries of its own at run time.
func (r *BundleReport) fill(ctx context.Context, dir string, assumed audit.Options, options BundleOptions) error {
	// Without Relocate, all that is under Search is wanted.
	assumed.ShipLibraries = []string{"*"}
	for {
		lacking, err := audit.Lacking(ctx, dir, assumed, options.Dlopen)
		if err != nil {
			return err
		}
		before := len(r.Copies)
		for _, library := range lacking {
			c := Copy{From: library.From, To: filepath.Join(r.LibraryDir, library.Name)}
			if _, err := os.Lstat(c.To); !errors.Is(err, fs.ErrNotExist) {
				continue // the audit will say what is wrong with it
			}
			if !options.DryRun {
				if err := bundle.Apply(ctx, []bundle.Change{{Path: c.To, From: c.From}}, options.progress); err != nil {
					return err
				}
			}
			r.Copies = append(r.Copies, c)
		}
		if options.DryRun || !options.Dlopen || len(r.Copies) == before {
			return nil
		}
	}
}

func (r *BundleReport) relocate(ctx context.Context, dir string, given audit.Options, options BundleOptions) error {
	changes, err := audit.Relocation(ctx, dir, r.LibraryDir, given, options.Dlopen)
	if err != nil {
		return err
	}
	for _, c := range changes {
		if c.From != "" {
			r.Copies = append(r.Copies, Copy{c.From, c.Path})
		}
		edit := func(kind, before, after string) {
			if before != after {
				r.Edits = append(r.Edits, BundleEdit{c.Path, kind, before, after})
			}
		}
		edit("run path", strings.Join(c.OldRunPath, ":"), strings.Join(c.RunPath, ":"))
		edit("interpreter", "", c.Interpreter)
		edit("link", "", c.Link)
		for _, name := range c.Renamed {
			edit("needed library", name, filepath.Base(name))
		}
	}
	if !options.DryRun {
		if err := bundle.Apply(ctx, changes, options.progress); err != nil {
			return err
		}
		r.Audit, err = runAudit(ctx, []string{dir}, given)
		return err
	}
	if r.Audit, err = runAudit(ctx, []string{dir}, given); err == nil {
		r.Audit.Findings, r.Audit.Baselines = slices.DeleteFunc(r.Audit.Findings, r.relocates), []OldestBaseline{}
	}
	return err
}

func (o BundleOptions) progress(text string) {
	if o.Progress != nil {
		o.Progress(text)
	}
}

// relocates reports whether the copies and edits would mend a finding.
func (r *BundleReport) relocates(found finding.Finding) bool {
	return r.fixes(found) || audit.IsAboutPaths(found) && len(r.Edits) > 0
}

func (r *BundleReport) fixes(found finding.Finding) bool {
	return audit.IsAbsence(found.Rule) && slices.ContainsFunc(r.Copies, func(c Copy) bool { return slices.Contains(found.Libraries, filepath.Base(c.To)) })
}

func countAbsences(report *AuditReport) (n int) {
	for _, found := range report.Findings {
		if audit.IsAbsence(found.Rule) {
			n++
		}
	}
	return n
}
