package main

import (
	"slices"

	"github.com/spf13/cobra"

	"linkgraph/cmakeparse"
	"linkgraph/cmd/linkgraph/internal/page"
	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

const (
	formatText   = "text"
	formatJSON   = "json"
	formatSARIF  = "sarif"
	formatGitHub = "github"
)

// resultFlags are the flags of every command that prints findings.
type resultFlags struct {
	format, failOn string
	verbose        bool
	baseline       *baselineFlags
	// grid makes the page of a command that has formatHTML.
	grid func(*report.Result) page.Grid
}

func addResultFlags(command *cobra.Command, moreFormats ...string) *resultFlags {
	f := &resultFlags{format: formatText, failOn: string(finding.Error), baseline: addBaselineFlag(command)}
	addChoice(command, &f.format, "format", "the output format", append([]string{formatText, formatJSON, formatSARIF, formatGitHub}, moreFormats...)...)
	addChoice(command, &f.failOn, "fail-on", "exit with 1 on findings at this level or above", string(finding.Error), string(finding.Warning))
	command.Flags().BoolVarP(&f.verbose, "verbose", "v", false, "list every symbol, place searched and alternative fix")
	return f
}

func newResult(tree *cmakeparse.Tree, checked *linkcheck.Report) *report.Result {
	return &report.Result{SourceDir: tree.SourceDir, Report: *checked, Caveats: tree.Caveats}
}

// print writes what the baseline leaves of the result, and returns errFindings if that reaches the --fail-on level.
func (f *resultFlags) print(con *console, result *report.Result) error {
	con.status.Clear()
	if err := f.baseline.apply(con.status, &result.Report); err != nil {
		return err
	}
	if err := f.write(con, result); err != nil {
		return err
	}
	return failAt(&result.Report, f.failOn)
}

func (f *resultFlags) write(con *console, result *report.Result) error {
	switch f.format {
	case formatJSON:
		return result.WriteJSON(con.out)
	case formatSARIF:
		return result.WriteSARIF(con.out, currentBuild().version)
	case formatGitHub:
		return result.WriteGitHub(con.out)
	case formatHTML:
		grid := f.grid(result)
		if grid.Findings, grid.Caveats = result.Findings, result.Caveats; len(result.NotJudged) > 0 {
			grid.Caveats = append(slices.Clip(grid.Caveats), report.NotJudgedBriefly(result.NotJudged))
		}
		return grid.Write(con.out)
	}
	return result.WriteText(con.out, report.Style{Colour: con.colour, Verbose: f.verbose})
}

// failAt returns errFindings if a finding is at the --fail-on level or above.
func failAt(checked *linkcheck.Report, failOn string) error {
	if checked.Fails(finding.Severity(failOn)) {
		return errFindings
	}
	return nil
}
