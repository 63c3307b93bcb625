package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

type fixer struct {
	con             *console
	source          *treeFlags
	linker          *linkerFlag
	compile         *linkcheck.CompileOptions
	rows            *linkcheck.MatrixOptions
	platforms       *[]string
	format, failOn  string
	write, packaged bool
}

func newFixCommand(con *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "fix [TARGET...]",
		Short: "Print a verified patch for what will fail, or apply it",
		Long: `Print one unified diff that fixes every failure it can; --write applies it.
Each step is verified by running CMake on a copy of the project and checking the
link lines it generates. What is left, and why, goes to stderr.
With the flags of matrix, or a matrix in the settings, the patch also mends those
configurations and breaks none of them.`,
		Example: `  linkgraph fix | git apply
  linkgraph fix --write
  linkgraph fix --package
  linkgraph fix --platform windows --fail-on warning
  linkgraph fix --vary BUILD_SHARED_LIBS`,
	}
	f := &fixer{con: con, source: addTreeFlags(command), linker: addLinkerFlag(command), compile: addCompileFlags(command), format: formatText, failOn: string(finding.Error)}
	f.rows, f.platforms = addRowFlags(command, f.source), addPlatformFlag(command)
	addFlipFlags(command, f.source, f.rows)
	command.Flags().Lookup("no-configure").Usage = "refused, since CMake must verify each patch"
	addChoice(command, &f.format, "format", "the output format", formatText, formatJSON)
	addChoice(command, &f.failOn, "fail-on", "fix, and exit with 1 on, findings at this level or above", string(finding.Error), string(finding.Warning))
	command.Flags().BoolVar(&f.write, "write", false, "apply the patch")
	command.Flags().BoolVar(&f.packaged, "package", false, "also mend the installed package")
	command.ValidArgsFunction = f.source.completeTargets
	command.RunE = func(command *cobra.Command, targets []string) error { return f.run(command.Context(), targets) }
	return command
}

func (f *fixer) run(ctx context.Context, targets []string) error {
	if f.source.NoConfigure {
		return errors.New("fix verifies each patch by running CMake, which --no-configure forbids; `check` shows unverified fixes")
	}
	options := f.linker.options(targets, f.compile)
	options.Package, options.Platforms = f.packaged, *f.platforms
	checker, err := f.con.open(ctx, f.source.Project, options)
	if err != nil {
		return err
	}
	defer checker.Close()
	patch, err := checker.Fix(ctx, linkcheck.TrialOptions{
		Matrix: *f.rows,
		FailOn: finding.Severity(f.failOn),
		Trying: func(title string) { f.con.status.Show("trying: " + title) },
	})
	f.con.status.Clear()
	if err != nil {
		return err
	}
	outcome := patch.Before
	if f.write {
		if err := patch.Write(ctx); err != nil {
			return err
		}
		outcome = patch.After
	}
	if err := printPatch(f.con, patch, outcome, f.format, f.write); err != nil {
		return err
	}
	describePatch(f.con.status, patch, f.write)
	return failAt(outcome, f.failOn)
}
