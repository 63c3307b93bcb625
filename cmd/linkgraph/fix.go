package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"linkgraph/cmakeparse"
	"linkgraph/cmd/linkgraph/internal/baseline"
	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/cmd/linkgraph/internal/settings"
	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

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
	source, linker := addTreeFlags(command), addLinkerFlag(command)
	format, failOn, write := formatText, string(finding.Error), false
	addChoice(command, &format, "format", "the output format", formatText, formatJSON)
	addChoice(command, &failOn, "fail-on", "mend, and exit with 1 on, findings at this level or above", string(finding.Error), string(finding.Warning))
	command.Flags().BoolVar(&write, "write", false, "apply the patch")
	command.ValidArgsFunction = source.completeTargets
	command.RunE = func(command *cobra.Command, targets []string) error {
		if source.noConfigure {
			return errors.New("fix verifies each patch by running CMake, which --no-configure forbids; `check` shows unverified fixes")
		}
		ctx := command.Context()
		tree, chosen, err := source.open(ctx, con.status)
		if err != nil {
			return err
		}
		options := linkcheck.FixOptions{
			Options: linker.options(targets, chosen, con.status),
			Trying:  func(title string) { con.status.Show("trying: " + title) },
		}
		if options.Wanted, err = worthMending(ctx, tree, options.Options, chosen, failOn); err != nil {
			return err
		}
		patch, err := linkcheck.Fix(ctx, tree, options)
		con.status.Clear()
		if err != nil {
			return err
		}
		outcome := patch.Before
		if write {
			if err := patch.Write(ctx); err != nil {
				return err
			}
			outcome = patch.After
		}
		outcome = &linkcheck.Report{Findings: chosen.Apply(tree.SourceDir, outcome.Findings), Targets: outcome.Targets}
		if err := printPatch(con, patch, outcome, format, write); err != nil {
			return err
		}
		describePatch(con.status, patch, options.Wanted, write)
		return failure(outcome.Findings, failOn)
	}
	return command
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
		return len(kept) > 0 && !ignored.Knows(found) && (chosen.Blocks(&kept[0]) || failure(kept, failOn) != nil)
	}, nil
}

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

func describePatch(status *report.Status, patch *linkcheck.Patch, wanted func(*finding.Finding) bool, written bool) {
	for _, step := range patch.Steps {
		status.Say("verified: " + step)
	}
	for _, rejection := range patch.Rejected {
		status.Say(fmt.Sprintf("rejected: %s: %s", rejection.Title, rejection.Reason))
	}
	left := 0
	for i := range patch.After.Findings {
		found := &patch.After.Findings[i]
		if !wanted(found) {
			continue
		}
		left++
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
	case len(files) == 0 && left == 0:
		status.Say("nothing to fix")
	case len(files) > 0 && written:
		status.Say("wrote " + strings.Join(files, ", "))
	}
}
