package main

import (
	"fmt"
	"io"
	"strings"

	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/linkcheck"
)

func printPatch(con *console, patch *linkcheck.Patch, outcome *linkcheck.Report, format string, written bool) error {
	diff, err := patch.Diff()
	if err != nil {
		return err
	}
	if format == formatJSON {
		return report.WritePatchJSON(con.out, patch, outcome, diff, written)
	}
	if con.terminal {
		diff = report.PrintableDiff(diff)
	}
	_, err = io.WriteString(con.out, diff)
	return err
}

func describePatch(status *report.Status, patch *linkcheck.Patch, written bool) {
	for _, step := range patch.Steps {
		status.Say("verified: " + step)
	}
	if len(patch.VerifiedOn) > 0 {
		const most = 4
		on := strings.Join(patch.VerifiedOn[:min(len(patch.VerifiedOn), most)], "; ")
		if more := len(patch.VerifiedOn) - most; more > 0 {
			on += fmt.Sprintf("; and %d more", more)
		}
		status.Say("judged on: " + on)
	}
	for _, skipped := range patch.Skipped {
		status.Say(fmt.Sprintf("not tried: %s: %s", skipped.Title, skipped.Reason))
	}
	for _, rejection := range patch.Rejected {
		status.Say(fmt.Sprintf("rejected: %s: %s", rejection.Title, rejection.Reason))
	}
	for _, found := range patch.Left {
		status.Say(fmt.Sprintf("not mended: %s [%s]", found.Message, found.Rule))
		for _, fix := range found.Fixes {
			if len(fix.Edits) == 0 {
				status.Say("  by hand: " + fix.Title)
			}
		}
	}
	var files []string
	for _, file := range patch.Files {
		files = append(files, file.Name)
	}
	switch {
	case len(files) == 0 && len(patch.Left)+len(patch.Skipped) == 0:
		status.Say("nothing to fix")
	case len(files) > 0 && written:
		status.Say("wrote " + strings.Join(files, ", "))
	}
	if len(patch.After.NotJudged) > 0 {
		status.Say(report.NotJudgedBriefly(patch.After.NotJudged))
	}
}
