package main

import (
	"errors"

	"github.com/spf13/cobra"

	"linkgraph/cmakeparse"
	"linkgraph/cmd/linkgraph/internal/page"
	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/linkcheck"
)

func newPackageCommand(con *console) *cobra.Command {
	command := &cobra.Command{
		Use:   "package [PREFIX]",
		Short: "Report what will fail for the users of the installed package",
		Long: `Report what will fail for the users of the installed package: through find_package,
through pkg-config, and when its programs start. The files are predicted from the
tree's install rules, and nothing is installed or linked. With PREFIX, judge what
is really there; -B then adds the CMake lines.`,
		Example: `  linkgraph package
  linkgraph package --component runtime
  linkgraph package /opt/app
  linkgraph package -B build stage/usr`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeDirs,
	}
	source, output, linker, compile := addTreeFlags(command), addResultFlags(command, formatHTML), &linkerFlag{}, addCompileFlags(command)
	addChoice(command, &linker.name, "linker", "judge by this linker's rules (default: each link's own)", linkcheck.Linkers()...)
	output.baseline.addWriteFlag(command)
	command.Flags().Lookup("compile-budget").Usage = "stop compiling after this `DURATION` (default: no limit)"
	command.Flags().Lookup("no-configure").Usage = "never run CMake on the project; it still reads the package files"
	var chosen linkcheck.PackageOptions
	command.Flags().StringArrayVar(&chosen.Components, "component", nil, "predict an install of only the component of this `NAME` (repeatable)")
	completeFlag(command, "component", source.completeComponents)
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) > 0 {
			if chosen.Prefix = args[0]; chosen.Prefix == "" {
				return errors.New("the prefix is empty")
			}
		}
		ctx, options, result := command.Context(), linker.options(nil, compile), &report.Result{}
		var judged *linkcheck.Package
		var tree *cmakeparse.Tree
		var err error
		// Only -B asks for the tree: what is installed need not come from the project that the settings describe.
		if chosen.Prefix != "" && source.BuildDir == "" {
			judged, err = source.Package(ctx, chosen, options)
		} else if checker, unread := con.open(ctx, source.Project, options); unread != nil {
			return unread
		} else {
			defer checker.Close()
			tree = checker.Tree()
			result = newResult(tree, &linkcheck.Report{})
			judged, err = checker.Package(ctx, chosen)
		}
		if err != nil {
			return err
		}
		result.Report, result.Installed = judged.Report, &judged.Installed
		output.grid = func(shown *report.Result) page.Grid { return page.OfPackage(tree, judged, shown.Findings) }
		return output.print(con, result)
	}
	return command
}

func (f *treeFlags) completeComponents(command *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if tree := f.peek(command.Context(), f.Config); tree != nil {
		if rules, err := cmakeparse.Installation(tree.Plan()); err == nil {
			for _, file := range rules.Files {
				names = append(names, file.Component)
			}
		}
	}
	return offer(names, prefix)
}
