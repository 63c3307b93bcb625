package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/linkcheck"
)

func newExplainCommand(con *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "explain TARGET",
		Short: "Show a target's link closure, who provides its symbols, and its findings",
		Example: `  linkgraph explain llama-server
  linkgraph explain -v --linker lld llama-server
  linkgraph explain --vary BUILD_SHARED_LIBS=ON llama-server`,
		Args: oneTarget,
	}
	source, linker, output := addTreeFlags(command), addLinkerFlag(command), addResultFlags(command)
	compile, row := addCompileFlags(command), addRowFlags(command, source)
	platforms := addPlatformFlag(command)
	command.ValidArgsFunction = source.completeFirstTarget
	command.RunE = func(command *cobra.Command, targets []string) error {
		ctx, options := command.Context(), linker.options(targets, compile)
		options.Platforms = *platforms
		checker, closeAll, err := con.openRow(ctx, source.Project, options, row)
		if err != nil {
			return err
		}
		defer closeAll()
		tree := checker.Tree()
		target, err := linkcheck.FindTarget(tree, targets[0])
		if err != nil {
			return err
		}
		explanation, checked, err := checker.Explain(ctx, targets[0])
		if err != nil {
			return err
		}
		result := newResult(tree, checked)
		result.Subject = &report.Subject{
			Closure: report.NewClosure(tree.Graph, target, locator(tree)),
			Verdict: explanation.Verdict,
			Modules: explanation.Modules,
		}
		if result.Linkers, err = linker.compare(ctx, checker); err != nil {
			return err
		}
		return output.print(con, result)
	}
	return command
}

func oneTarget(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("%s takes one target, and got %d", command.Name(), len(args))
	}
	return nil
}
