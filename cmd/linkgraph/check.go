package main

import (
	"github.com/spf13/cobra"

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
  linkgraph check --linker all
  linkgraph check --tidy
  linkgraph check --baseline known.json --write-baseline`,
	}
	source, linker, output := addTreeFlags(command), addLinkerFlag(command), addResultFlags(command)
	output.baseline.addWriteFlag(command)
	tidy := command.Flags().Bool("tidy", false, "add notes on links that give nothing, and PUBLIC edges that could be PRIVATE")
	command.ValidArgsFunction = source.completeTargets
	command.RunE = func(command *cobra.Command, targets []string) error {
		ctx := command.Context()
		tree, chosen, err := source.open(ctx, con.status)
		if err != nil {
			return err
		}
		options := linker.options(targets, chosen, con.status)
		own := options // the comparison of linkers needs no notes
		own.Tidy = *tidy
		checked, err := linkcheck.Check(ctx, tree, own)
		if err != nil {
			return err
		}
		result := newResult(tree, checked)
		if result.Linkers, err = linker.compare(ctx, tree, options, con.status); err != nil {
			return err
		}
		con.status.Clear()
		return output.print(con, chosen, result)
	}
	return command
}
