package linkcheck

import (
	"context"
	"fmt"
	"os"

	"linkgraph/linkcheck/internal/baseline"
	"linkgraph/linkcheck/internal/fspath"
)

// Baseline is a set of known failures, so that only new ones fail a project.
type Baseline struct{ known *baseline.Baseline }

// ReadBaseline opens a baseline. Every error names the file.
func ReadBaseline(ctx context.Context, path string) (*Baseline, error) {
	known, err := baseline.Read(ctx, path)
	if err != nil {
		return nil, err
	}
	return &Baseline{known}, nil
}

// WriteBaseline replaces a file with a baseline of the report's findings. It does so in one step,
// keeping the file's mode and any symbolic link to it.
func WriteBaseline(path string, report *Report) (*Baseline, error) {
	known := baseline.Of(report.Findings)
	text, err := known.Encode()
	if err == nil {
		err = replaceFile(path, text)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write the baseline %s: %w", path, err)
	}
	return &Baseline{known}, nil
}

// Apply hides the findings that the baseline knows, and counts them in the report. A finding that has
// grown stays, and says by what. A nil Baseline knows none.
func (b *Baseline) Apply(report *Report) {
	if b != nil {
		report.Baselined += report.keepOnly(b.known.New(report.Findings))
	}
}

func replaceFile(path, text string) error {
	path = fspath.Resolved(path)
	written, err := writeBeside(path, text)
	defer os.Remove(written)
	if err != nil {
		return err
	}
	return os.Rename(written, path)
}
