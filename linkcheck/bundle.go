package linkcheck

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/audit"
)

// BundleOptions say how to complete a bundle. Search, LibraryPath, HostLibraries and Progress are as in
// AuditOptions.
type BundleOptions struct {
	Search, LibraryPath, HostLibraries []string
	// Dlopen also copies the libraries that files open at run time and do not declare required.
	Dlopen bool
	// DryRun copies nothing.
	DryRun   bool
	Progress func(text string)
}

// BundleReport is the result of Bundle. No list is nil.
type BundleReport struct {
	Copies []Copy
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

// Bundle copies into a folder the libraries that it lacks, and theirs in turn, each under the name by which
// it is needed. It overwrites nothing, and never copies the core runtime, a host driver or a stub.
func Bundle(ctx context.Context, dir string, options BundleOptions) (*BundleReport, error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", dir)
	}
	given := AuditOptions{
		Search: options.Search, LibraryPath: options.LibraryPath, HostLibraries: options.HostLibraries, SelfContained: true, Progress: options.Progress,
	}
	libraryDir, listed, err := audit.LibraryDir(dir, options.LibraryPath)
	if err != nil {
		return nil, err
	}
	assumed := given
	if !listed {
		assumed.LibraryPath = append(slices.Clone(given.LibraryPath), libraryDir)
	}
	report := &BundleReport{Copies: []Copy{}, LibraryDir: libraryDir}
	if err := report.fill(ctx, dir, assumed, options); err != nil {
		return nil, err
	}
	if report.Audit, err = Audit(ctx, []string{dir}, assumed); err != nil {
		return nil, err
	}
	if options.DryRun {
		report.Audit.Findings = slices.DeleteFunc(report.Audit.Findings, report.fixes)
	} else if !listed {
		unaided, err := Audit(ctx, []string{dir}, given)
		if err != nil {
			return nil, err
		}
		report.NeedsLibraryPath = countAbsences(unaided) > countAbsences(report.Audit)
	}
	return report, nil
}

// fill goes round again after copying, since a copy may open libraries of its own at run time.
func (r *BundleReport) fill(ctx context.Context, dir string, assumed AuditOptions, options BundleOptions) error {
	for {
		lacking, err := audit.Lacking(ctx, dir, assumed.internal(), options.Dlopen)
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
				if err := c.make(ctx); err != nil {
					return fmt.Errorf("cannot copy %s to %s: %w", c.From, c.To, err)
				}
			}
			r.Copies = append(r.Copies, c)
		}
		if options.DryRun || !options.Dlopen || len(r.Copies) == before {
			return nil
		}
	}
}

// make names the copy only once it is whole, since a later run would not replace a part.
func (c Copy) make(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	from, err := os.Open(c.From)
	if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(c.To), 0o755); err != nil {
		return err
	}
	to, err := os.OpenFile(filepath.Join(filepath.Dir(c.To), ".linkgraph-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o200)
	if err != nil {
		return err
	}
	defer os.Remove(to.Name())
	_, err = io.Copy(to, from)
	if err = errors.Join(err, to.Close()); err != nil {
		return err
	}
	return os.Rename(to.Name(), c.To)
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
