// Package report renders results for people and for programs. It decides nothing about a link.
package report

import (
	"linkgraph/linkcheck"
)

// Result is what a command that judges targets has to say.
type Result struct {
	// SourceDir is where relative locations start. It is empty when there is no project.
	SourceDir string
	linkcheck.Report
	// Caveats appear in JSON only; a person has had them on stderr.
	Caveats []string
	// Linkers is nil unless linkers were compared.
	Linkers []linkcheck.LinkerVerdicts
	// Subject is nil unless one target is being explained.
	Subject *Subject
	// Audit is nil unless shipped files were judged in place of targets.
	Audit *Audit
	// Installed is nil unless a package was judged in place of targets.
	Installed *linkcheck.Installed
	// Matrix is nil unless configurations were judged. Its own Report is disregarded.
	Matrix *linkcheck.Matrix
}

// Subject is the target being explained.
type Subject struct {
	Verdict linkcheck.Verdict  `json:"verdict"`
	Closure Closure            `json:"closure"`
	Modules []linkcheck.Module `json:"modules"`
}
