package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"linkgraph/cmd/linkgraph/internal/drawing"
	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/linkcheck"
)

const (
	formatDOT     = "dot"
	formatMermaid = "mermaid"
	formatHTML    = "html"
)

func newGraphCommand(con *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "graph [TARGET...]",
		Short: "Export or draw the link graph",
		Long: `Export the link graph, with each edge's visibility and CMake line, or draw it with what fails.
With targets, keep only those and what their edges lead to.`,
		Example: `  linkgraph graph --format html > graph.html
  linkgraph graph --format dot --depth 2 llama-server | dot -Tsvg > graph.svg
  linkgraph graph --format mermaid --reverse --exclude 'test-*' ggml
  linkgraph graph --format json llama-server`,
	}
	source, format, flags := addTreeFlags(command), formatJSON, command.Flags()
	var selection drawing.Selection
	addChoice(command, &format, "format", "the output format", formatJSON, formatDOT, formatMermaid, formatHTML)
	flags.IntVar(&selection.Depth, "depth", 0, "follow at most `N` edges (default: no limit)")
	flags.BoolVar(&selection.Reverse, "reverse", false, "follow edges backwards, to what links the targets")
	flags.StringArrayVar(&selection.Exclude, "exclude", nil, "leave out the targets and link items that match this `GLOB` (repeatable)")
	completeFlag(command, "depth", cobra.NoFileCompletions)
	completeFlag(command, "exclude", cobra.NoFileCompletions)
	command.ValidArgsFunction = source.completeTargets
	command.PreRunE = func(_ *cobra.Command, names []string) error {
		if flags.Changed("depth") && selection.Depth < 1 {
			return errors.New("--depth must be 1 or more")
		}
		if selection.Reverse && len(names) == 0 {
			return errors.New("--reverse needs a TARGET")
		}
		for _, pattern := range selection.Exclude {
			if err := drawing.CheckGlob(pattern); err != nil {
				return fmt.Errorf("--exclude %w", err)
			}
		}
		return nil
	}
	command.RunE = func(command *cobra.Command, names []string) error {
		checker, err := con.open(command.Context(), source.Project, linkcheck.Options{Compile: linkcheck.CompileOptions{Mode: linkcheck.CompileNever}})
		if err != nil {
			return err
		}
		defer checker.Close()
		tree := checker.Tree()
		for _, name := range names {
			root, err := linkcheck.FindTarget(tree, name)
			if err != nil {
				return err
			}
			selection.Roots = append(selection.Roots, root)
		}
		selection.Unused = format == formatJSON
		targets := selection.Targets(tree.Graph)
		if format != formatJSON {
			return draw(command.Context(), con, checker, targets, format)
		}
		exported := report.NewGraph(tree.Graph, targets, locator(tree))
		exported.Caveats = tree.Caveats
		return exported.WriteJSON(con.out)
	}
	return command
}
