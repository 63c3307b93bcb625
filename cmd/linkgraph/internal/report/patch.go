package report

import (
	"io"
	"strings"

	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

type patchDocument struct {
	Version    int                   `json:"version"`
	Findings   []finding.Finding     `json:"findings"`
	NotJudged  []linkcheck.Omission  `json:"notJudged"`
	Diff       string                `json:"diff"`
	Files      []string              `json:"files"`
	Verified   []string              `json:"verified"`
	VerifiedOn []string              `json:"verifiedOn"`
	Rejected   []linkcheck.Rejection `json:"rejected"`
	Skipped    []linkcheck.Rejection `json:"skipped"`
	Written    bool                  `json:"written"`
}

// WritePatchJSON prints a patch, with the findings of the project as it now is on disk.
func WritePatchJSON(w io.Writer, patch *linkcheck.Patch, outcome *linkcheck.Report, diff string, written bool) error {
	document := patchDocument{
		Version: jsonVersion, Findings: outcome.Findings, NotJudged: outcome.NotJudged, Diff: diff, Files: []string{},
		Verified: list(patch.Steps), VerifiedOn: list(patch.VerifiedOn), Rejected: list(patch.Rejected), Skipped: list(patch.Skipped),
		Written: written && len(patch.Files) > 0,
	}
	for _, file := range patch.Files {
		document.Files = append(document.Files, file.Name)
	}
	return writeJSON(w, document)
}

// PrintableDiff is for a terminal only: the result may no longer apply.
func PrintableDiff(diff string) string {
	lines := strings.Split(diff, "\n")
	for i, line := range lines {
		lines[i] = sourceText(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}
