package report

import (
	"linkgraph/linkcheck"
)

// Audit is what an audit adds to a result.
type Audit struct {
	Files    int                `json:"audited"`
	Closures []linkcheck.Loaded `json:"closures,omitempty"`
	*Bundle
}

// Bundle is what the bundle command adds to an audit.
type Bundle struct {
	Copies []linkcheck.Copy `json:"copies"`
	DryRun bool             `json:"dryRun"`
	// LibraryPath is the folder that LD_LIBRARY_PATH must list, or empty.
	LibraryPath string `json:"needsLibraryPath"`
}
