package main

import (
	"github.com/spf13/cobra"

	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/linkcheck/finding"
)

const (
	formatText = "text"
	formatJSON = "json"
)

// resultFlags are the flags of every command that prints findings.
type resultFlags struct {
	format, failOn string
	verbose        bool
}

func addResultFlags(command *cobra.Command) *resultFlags {
	f := &resultFlags{format: formatText, failOn: string(finding.Error)}
	addChoice(command, &f.format, "format", "the output format", formatText, formatJSON)
	addChoice(command, &f.failOn, "fail-on", "exit with 1 on findings at this level or above", string(finding.Error), string(finding.Warning))
	command.Flags().BoolVarP(&f.verbose, "verbose", "v", false, "list every symbol, place searched and alternative fix")
	return f
}

// print writes the result, and returns errFindings if it reaches the --fail-on level.
func (f *resultFlags) print(con *console, result *report.Result) error {
	var err error
	if f.format == formatJSON {
		err = result.WriteJSON(con.out)
	} else {
		err = result.WriteText(con.out, report.Style{Colour: con.colour, Verbose: f.verbose})
	}
	if err != nil {
		return err
	}
	for _, found := range result.Findings {
		if found.Severity == finding.Error || string(found.Severity) == f.failOn {
			return errFindings
		}
	}
	return nil
}
