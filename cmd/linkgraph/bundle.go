package main

import (
	"errors"

	"github.com/spf13/cobra"

	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/linkcheck"
)

func newBundleCommand(con *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "bundle DIR --search DIR...",
		Short: "Copy the missing closure into a bundle",
		Long: `Copy the libraries that a folder lacks into it, with all that they need, then audit it.
The core C and C++ runtime, host drivers and stubs are never copied, and nothing is overwritten.`,
		Example: `  linkgraph bundle dist --search /opt/rocm --search /usr/lib --dry-run
  linkgraph bundle dist --search /opt/rocm --library-path dist/lib64`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeDirs,
	}
	var options linkcheck.BundleOptions
	addSearchFlags(command, &options.LibraryPath, &options.Search)
	command.Flags().BoolVar(&options.DryRun, "dry-run", false, "list what would be copied, and what would still be wrong")
	command.Flags().BoolVar(&options.Dlopen, "dlopen", false, "also copy optional libraries that are opened at run time")
	output := addResultFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(options.Search) == 0 {
			return errors.New("bundle needs --search DIR, the folder to copy libraries from")
		}
		options.Progress = con.status.Show
		bundled, shown, err := linkcheck.Project{}.Bundle(command.Context(), args[0], options)
		if err != nil {
			return err
		}
		bundle := &report.Bundle{Copies: bundled.Copies, DryRun: options.DryRun}
		if bundled.NeedsLibraryPath {
			bundle.LibraryPath = bundled.LibraryDir
		}
		return output.print(con, &report.Result{Report: *shown, Audit: &report.Audit{Files: bundled.Audit.Files, Bundle: bundle}})
	}
	return command
}
