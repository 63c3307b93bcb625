package main

import (
	"errors"

	"github.com/spf13/cobra"

	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/linkcheck"
)

// baselineFlags are --baseline and --write-baseline.
type baselineFlags struct {
	path  string
	write bool
	known *linkcheck.Baseline // nil without --baseline
}

// addBaselineFlag takes the command's PreRunE, so that a damaged file fails before CMake runs.
func addBaselineFlag(command *cobra.Command) *baselineFlags {
	f := &baselineFlags{}
	command.Flags().StringVar(&f.path, "baseline", "", "report only the findings that are not in this `FILE`")
	command.PreRunE = func(*cobra.Command, []string) (err error) {
		if f.write && f.path == "" {
			return errors.New("--write-baseline needs --baseline FILE")
		}
		if f.path != "" && !f.write {
			f.known, err = linkcheck.ReadBaseline(command.Context(), f.path)
		}
		return err
	}
	return f
}

func (f *baselineFlags) addWriteFlag(command *cobra.Command) {
	command.Flags().BoolVar(&f.write, "write-baseline", false, "replace the --baseline file with the present findings")
}

// apply hides what the baseline knows, after writing it if that was asked for.
func (f *baselineFlags) apply(status *report.Status, checked *linkcheck.Report) (err error) {
	if f.write {
		if f.known, err = linkcheck.WriteBaseline(f.path, checked); err != nil {
			return err
		}
		status.Say("wrote " + f.path)
	}
	f.known.Apply(checked)
	return nil
}
