package report

import (
	"linkgraph/linkcheck"
)

// Audit is what an audit adds to a result.
type Audit struct {
	Files     int                        `json:"audited"`
	Closures  []linkcheck.Loaded         `json:"closures,omitempty"`
	Baselines []linkcheck.OldestBaseline `json:"oldestBaselines"`
	Trusted   []linkcheck.Trust          `json:"takenOnTrust,omitempty"`
	*Bundle
}

// Bundle is what the bundle command adds to an audit.
type Bundle struct {
	Copies []linkcheck.Copy       `json:"copies"`
	Edits  []linkcheck.BundleEdit `json:"edits"`
	DryRun bool                   `json:"dryRun"`
	// LibraryPath is the folder that LD_LIBRARY_PATH must list, or empty.
	LibraryPath string `json:"needsLibraryPath"`
}
