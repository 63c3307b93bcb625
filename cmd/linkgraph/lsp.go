package main

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"linkgraph/cmd/linkgraph/internal/lsp"
)

func newLSPCommand(con *console) *cobra.Command {
	var options lsp.Options
	var platforms *[]string
	command := &cobra.Command{
		Use:   "lsp",
		Short: "Serve findings and fixes to an editor",
		Long: `Serve the Language Server Protocol on stdin and stdout: diagnostics on the CMake
line at fault and on the source line that makes the reference, quick fixes, hover on
a link item, and go-to-definition of a target. It refreshes on save and when the build
tree changes, and compiles changed sources into linkgraph's own cache. When the budget
runs out it shows what it has and goes on. An editor starts this command.`,
		Example: `  linkgraph lsp
  linkgraph lsp -B build/debug`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			options.Dir, _ = filepath.Abs(".") // the editor names the workspace in any case
			options.Version, options.Platforms = currentBuild().String(), *platforms
			err := lsp.Serve(command.Context(), os.Stdin, con.out, options)
			if errors.Is(err, lsp.ErrNoShutdown) {
				con.status.Say(err.Error())
				return errFindings // for its exit code, which is the one the protocol asks for
			}
			return err
		},
	}
	options.Compile, platforms = addCompileFlags(command), addPlatformFlag(command)
	flags := command.Flags()
	flags.StringVarP(&options.BuildDir, "build-dir", "B", "", "the build tree's `DIR`, from the workspace (default: the only one nearby)")
	flags.StringVar(&options.Config, "config", "", "the `NAME` of a configuration of a multi-config tree")
	flags.Bool("stdio", false, "has no effect; some editors always pass it")
	completeFlag(command, "build-dir", completeDirs)
	return command
}
