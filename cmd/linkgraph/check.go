package main

import (
	"github.com/spf13/cobra"
)

func newCheckCommand(con *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "check [TARGET...]",
		Short: "Report what will fail to link, or to start from the build tree",
		Long: `Report what will fail to link, or to start from the build tree.
With targets, check only those and what they link. Nothing is linked. Sources that
changed since the last build are compiled into linkgraph's own cache.`,
		Example: `  linkgraph check
  linkgraph check -B build --fail-on warning server
  linkgraph check --linker all
  linkgraph check --compile all
  linkgraph check --tidy
  linkgraph check --platform windows,macos
  linkgraph check --baseline known.json --write-baseline`,
	}
	source, linker, output := addTreeFlags(command), addLinkerFlag(command), addResultFlags(command)
	output.baseline.addWriteFlag(command)
	tidy := command.Flags().Bool("tidy", false, "add notes on links that give nothing, and PUBLIC edges that could be PRIVATE")
	compile, platforms := addCompileFlags(command), addPlatformFlag(command)
	command.ValidArgsFunction = source.completeTargets
	command.RunE = func(command *cobra.Command, targets []string) error {
		ctx, options := command.Context(), linker.options(targets, compile)
		options.Tidy, options.Platforms = *tidy, *platforms
		checker, err := con.open(ctx, source.Project, options)
		if err != nil {
			return err
		}
		defer checker.Close()
		checked, err := checker.Check(ctx)
		if err != nil {
			return err
		}
		result := newResult(checker.Tree(), checked)
		if result.Linkers, err = linker.compare(ctx, checker); err != nil {
			return err
		}
		return output.print(con, result)
	}
	return command
}
