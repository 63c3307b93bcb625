package main

import (
	"errors"

	"github.com/spf13/cobra"

	"linkgraph/cmd/linkgraph/internal/baseline"
	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/cmd/linkgraph/internal/settings"
)

// baselineFlags are --baseline and --write-baseline.
type baselineFlags struct {
	path  string
	write bool
	known *baseline.Baseline // nil without --baseline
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
			f.known, err = baseline.Read(command.Context(), f.path)
		}
		return err
	}
	return f
}

func (f *baselineFlags) addWriteFlag(command *cobra.Command) {
	command.Flags().BoolVar(&f.write, "write-baseline", false, "replace the --baseline file with the present findings")
}

// sift takes out of the result what the settings ignore, then what the baseline knows.
func (f *baselineFlags) sift(status *report.Status, chosen *settings.Settings, result *report.Result) error {
	kept := chosen.Apply(result.SourceDir, result.Findings)
	result.Findings, result.Ignored = kept, len(result.Findings)-len(kept)
	if f.write {
		f.known = baseline.Of(kept)
		if err := f.known.Write(f.path); err != nil {
			return err
		}
		status.Say("wrote " + f.path)
	}
	if f.known != nil {
		result.Findings = f.known.New(kept)
		result.Baselined = len(kept) - len(result.Findings)
	}
	return nil
}
