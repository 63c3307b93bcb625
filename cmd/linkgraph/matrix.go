package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"linkgraph/cmd/linkgraph/internal/page"
	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/linkcheck"
)

func newMatrixCommand(con *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "matrix [TARGET...]",
		Short: "Report which other configurations will fail to link or to start",
		Long: `Report which other configurations of the project will fail to link or to start.
By default these are the tree's own, each option flipped, and BUILD_SHARED_LIBS.
Each is configured in a private copy, and only sources that differ are compiled.`,
		Example: `  linkgraph matrix
  linkgraph matrix --vary BUILD_SHARED_LIBS --vary CMAKE_BUILD_TYPE=Debug,Release
  linkgraph matrix --vary BUILD_SHARED_LIBS --package
  linkgraph matrix --preset release --toolchain cmake/arm.cmake
  linkgraph matrix --format html > matrix.html
  linkgraph matrix --depth 2 --skip '*_DOCS' --shard 1/4`,
	}
	source, output, linker := addTreeFlags(command), addResultFlags(command, formatHTML), &linkerFlag{}
	addChoice(command, &linker.name, "linker", "judge by this linker's rules (default: each target's own)", linkcheck.Linkers()...)
	output.baseline.addWriteFlag(command)
	compile, rows := addCompileFlags(command), addRowFlags(command, source)
	addFlipFlags(command, source, rows)
	platforms := addPlatformFlag(command)
	command.Flags().Lookup("no-configure").Usage = "refused, since CMake must configure each row"
	command.Flags().Lookup("compile-budget").Usage = "stop compiling after this `DURATION`, for all rows together (default: no limit)"
	list := command.Flags().Bool("list", false, "print the configurations, and do not judge them")
	packaged := command.Flags().Bool("package", false, "also judge what each configuration would install")
	command.Flags().Func("shard", "judge only share `K/N` of the configurations", func(text string) error {
		k, n, _ := strings.Cut(text, "/")
		rows.Shard, _ = strconv.Atoi(k)
		rows.Shards, _ = strconv.Atoi(n)
		if rows.Shard < 1 || rows.Shard > rows.Shards {
			return errors.New("give K/N with K from 1 to N, such as 1/4")
		}
		return nil
	})
	completeFlag(command, "shard", cobra.NoFileCompletions)
	command.ValidArgsFunction = source.completeTargets
	command.RunE = func(command *cobra.Command, targets []string) error {
		if *list && (output.baseline.write || output.format != formatText && output.format != formatJSON) {
			return errors.New("--list judges nothing, so it prints only text or json, and writes no baseline")
		}
		ctx, table := command.Context(), report.NewMatrixTable(con.out, con.status, report.Style{Colour: con.colour, Verbose: output.verbose})
		table.AsDone, table.Silent = con.terminal && !*list, output.format != formatText
		options := linker.options(targets, compile)
		options.Package, options.Compile.Progress, rows.Progress = *packaged, table.Compiling, table.Add
		options.Platforms = *platforms
		var drawn page.Rows
		if output.format == formatHTML {
			rows.Progress = func(step linkcheck.MatrixProgress) {
				table.Add(step)
				drawn.Add(step)
			}
		}
		checker, err := con.open(ctx, source.Project, options)
		if err != nil {
			return err
		}
		defer checker.Close()
		run := checker.Matrix
		if *list {
			run, table.NamesOnly = checker.ListMatrix, true
		}
		judged, err := run(ctx, *rows)
		if err != nil {
			return err
		}
		result := newResult(checker.Tree(), &judged.Report)
		result.Matrix = judged
		output.grid = func(*report.Result) page.Grid { return page.OfMatrix(checker.Tree(), judged, drawn) }
		if *list && output.format == formatText {
			con.status.Say(report.ListSummary(judged))
			return nil
		}
		return output.print(con, result)
	}
	return command
}
