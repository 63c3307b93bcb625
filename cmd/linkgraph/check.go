package main

import (
	"github.com/spf13/cobra"

	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/linkcheck"
)

func newCheckCommand(con *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "check [TARGET...]",
		Short: "Report what will fail to link, or to start from the build tree",
		Long: `Report what will fail to link, or to start from the build tree.
With targets, check only those and what they link. Nothing is compiled or linked.`,
		Example: `  linkgraph check
  linkgraph check -B build --fail-on warning server
  linkgraph check --linker all`,
	}
	source, linker, output := addTreeFlags(command), addLinkerFlag(command), addResultFlags(command)
	command.ValidArgsFunction = source.completeTargets
	command.RunE = func(command *cobra.Command, targets []string) error {
		ctx := command.Context()
		tree, err := source.load(ctx, con.status)
		if err != nil {
			return err
		}
		checked, err := linkcheck.Check(ctx, tree, linker.options(targets, con.status))
		if err != nil {
			return err
		}
		result := &report.Result{Findings: checked.Findings, Targets: checked.Targets, Caveats: tree.Caveats}
		if result.Linkers, err = linker.compare(ctx, tree, targets, con.status); err != nil {
			return err
		}
		con.status.Clear()
		return output.print(con, result)
	}
	return command
}
