package main

import "github.com/spf13/cobra"

func newRootCommand(con *console) *cobra.Command {
	root := &cobra.Command{
		Use:   "linkgraph",
		Short: "Find what will fail to link or to start in a CMake project",
		Long: `linkgraph says which targets of a CMake project will fail to link or to start,
before the linker or the loader does, and names the CMake line at fault.

Exit codes: 0 nothing at the --fail-on level, 1 findings at that level,
2 bad usage or could not analyse.`,
		Version:       currentBuild().String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(con.out)
	root.SetVersionTemplate("linkgraph {{.Version}}\n")
	// Declared here so that cobra does not take -v, which means --verbose everywhere else.
	root.Flags().Bool("version", false, "print the version")
	root.AddCommand(
		newCheckCommand(con),
		newMatrixCommand(con),
		newPackageCommand(con),
		newExplainCommand(con),
		newWhyCommand(con),
		newFixCommand(con),
		newGraphCommand(con),
		newAuditCommand(con),
		newBundleCommand(con),
		newHookCommand(con),
		newRulesCommand(con),
		newLSPCommand(con),
		newVersionCommand(con),
		newCompletionCommand(con),
	)
	return root
}
