package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"linkgraph/cmakeparse"
	"linkgraph/cmd/linkgraph/internal/baseline"
	"linkgraph/cmd/linkgraph/internal/settings"
	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

type fixer struct {
	con            *console
	source         *treeFlags
	linker         *linkerFlag
	format, failOn string
	write          bool
}

func newFixCommand(con *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "fix [TARGET...]",
		Short: "Print a verified patch for what will fail, or apply it",
		Long: `Print one unified diff that mends every failure it can; --write applies it.
Each step is verified by running CMake on a copy of the project and checking the
link lines it generates. What is left, and why, goes to stderr.`,
		Example: `  linkgraph fix | git apply
  linkgraph fix --write`,
	}
	f := &fixer{con: con, source: addTreeFlags(command), linker: addLinkerFlag(command), format: formatText, failOn: string(finding.Error)}
	command.Flags().Lookup("no-configure").Usage = "refused, since CMake must verify each patch"
	addChoice(command, &f.format, "format", "the output format", formatText, formatJSON)
	addChoice(command, &f.failOn, "fail-on", "mend, and exit with 1 on, findings at this level or above", string(finding.Error), string(finding.Warning))
	command.Flags().BoolVar(&f.write, "write", false, "apply the patch")
	command.ValidArgsFunction = f.source.completeTargets
	command.RunE = func(command *cobra.Command, targets []string) error { return f.run(command.Context(), targets) }
	return command
}

func (f *fixer) run(ctx context.Context, targets []string) error {
	if f.source.noConfigure {
		return errors.New("fix verifies each patch by running CMake, which --no-configure forbids; `check` shows unverified fixes")
	}
	tree, chosen, err := f.source.open(ctx, f.con.status)
	if err != nil {
		return err
	}
	options := linkcheck.FixOptions{
		Options: f.linker.options(targets, chosen, f.con.status),
		Trying:  func(title string) { f.con.status.Show("trying: " + title) },
	}
	if options.Wanted, err = worthMending(ctx, tree, options.Options, chosen, f.failOn); err != nil {
		return err
	}
	patch, err := linkcheck.Fix(ctx, tree, options)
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
	outcome = &linkcheck.Report{Findings: chosen.Apply(tree.SourceDir, outcome.Findings), Targets: outcome.Targets}
	if err := printPatch(f.con, patch, outcome, f.format, f.write); err != nil {
		return err
	}
	describePatch(f.con.status, patch, options.Wanted, f.write)
	return failAt(outcome.Findings, f.failOn)
}

// worthMending picks the findings that the settings leave at a level that matters. A trial patch
// shifts lines, so ignore comments are read once, beforehand, and their findings known by what fails.
func worthMending(ctx context.Context, tree *cmakeparse.Tree, options linkcheck.Options, chosen *settings.Settings, failOn string) (func(*finding.Finding) bool, error) {
	options.Targets = nil // as in every trial
	before, err := linkcheck.Check(ctx, tree, options)
	if err != nil {
		return nil, err
	}
	ignored := baseline.Of(slices.DeleteFunc(before.Findings, func(found finding.Finding) bool {
		return len(chosen.Apply(tree.SourceDir, []finding.Finding{found})) > 0
	}))
	return func(found *finding.Finding) bool {
		kept := chosen.Apply("", []finding.Finding{*found})
		return len(kept) > 0 && !ignored.Knows(found) && (chosen.Blocks(&kept[0]) || failAt(kept, failOn) != nil)
	}, nil
}
