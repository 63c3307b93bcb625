package main

import (
	"github.com/spf13/cobra"

	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/graph"
	"linkgraph/linkcheck"
)

func newGraphCommand(con *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "graph [TARGET...]",
		Short: "Export the link graph",
		Long: `Export the link graph, with each edge's visibility and CMake line.
With targets, export only those and what their edges lead to.`,
		Example: "  linkgraph graph --format json llama-server",
	}
	source, format := addTreeFlags(command), formatJSON
	addChoice(command, &format, "format", "the output format", formatJSON)
	command.ValidArgsFunction = source.completeTargets
	command.RunE = func(command *cobra.Command, names []string) error {
		tree, err := source.load(command.Context(), con.status)
		if err != nil {
			return err
		}
		roots := make([]*graph.Target, len(names))
		for i, name := range names {
			if roots[i], err = linkcheck.FindTarget(tree, name); err != nil {
				return err
			}
		}
		exported := report.NewGraph(tree.Graph, roots, locator(tree))
		exported.Caveats = tree.Caveats
		return exported.WriteJSON(con.out)
	}
	return command
}
