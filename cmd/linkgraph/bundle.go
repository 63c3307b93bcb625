package main

import (
	"errors"

	"github.com/spf13/cobra"

	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/linkcheck"
)

func newBundleCommand(con *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "bundle DIR",
		Short: "Copy the missing closure into a bundle, and make it movable",
		Long: `Copy the libraries that a folder lacks into it, with all that they need, then audit it.
The core C and C++ runtime, host drivers and stubs are never copied. With --relocate it also
sets run paths, through patchelf, so that the folder works wherever it is moved.`,
		Example: `  linkgraph bundle dist --relocate
  linkgraph bundle dist --search /opt/rocm --search /usr/lib --dry-run
  linkgraph bundle dist --search /opt/rocm --library-path dist/lib64`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeDirs,
	}
	var options linkcheck.BundleOptions
	addSearchFlags(command, &options.LibraryPath, &options.Search)
	addTargetFlag(command, &options.Target)
	command.Flags().BoolVar(&options.Relocate, "relocate", false, "also set $ORIGIN run paths, and copy from this machine what --search lacks")
	command.Flags().BoolVar(&options.DryRun, "dry-run", false, "list every change, and what would still be wrong")
	command.Flags().BoolVar(&options.Dlopen, "dlopen", false, "also copy optional libraries that are opened at run time")
	output := addResultFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(options.Search) == 0 && !options.Relocate {
			return errors.New("bundle needs --search DIR, the folder to copy libraries from, or --relocate")
		}
		options.Progress = con.status.Show
		bundled, shown, err := linkcheck.Project{}.Bundle(command.Context(), args[0], options)
		if err != nil {
			return err
		}
		bundle := &report.Bundle{Copies: bundled.Copies, Edits: bundled.Edits, DryRun: options.DryRun}
		if bundled.NeedsLibraryPath {
			bundle.LibraryPath = bundled.LibraryDir
		}
		return output.print(con, &report.Result{Report: *shown, Audit: &report.Audit{Files: bundled.Audit.Files, Baselines: bundled.Audit.Baselines, Bundle: bundle}})
	}
	return command
}
