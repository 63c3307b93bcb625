package main

import (
	"github.com/spf13/cobra"
)

// Cobra's own completion command prints help and succeeds when given a shell it does not know.
func newCompletionCommand(con *console) *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print a shell script that completes commands, flags and target names",
		Example: `  source <(linkgraph completion bash)    # in ~/.bashrc
  source <(linkgraph completion zsh)     # in ~/.zshrc, after compinit
  linkgraph completion fish | source     # in ~/.config/fish/config.fish`,
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(command *cobra.Command, args []string) error {
			switch root := command.Root(); args[0] {
			case "bash":
				return root.GenBashCompletionV2(con.out, true)
			case "zsh":
				return root.GenZshCompletion(con.out)
			case "fish":
				return root.GenFishCompletion(con.out, true)
			default:
				return root.GenPowerShellCompletionWithDesc(con.out)
			}
		},
	}
}
