package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"linkgraph/cmakeparse"
	"linkgraph/cmd/linkgraph/internal/report"
)

// completionPatience bounds the wait for a tree that another linkgraph is regenerating.
const completionPatience = 2 * time.Second

// Cobra's own completion command prints help and succeeds when given a shell it does not know.
func newCompletionCommand(con *console) *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print a shell script that completes commands, flags and target names",
		Example: `  source <(linkgraph completion bash)
  linkgraph completion zsh > "${fpath[1]}/_linkgraph"
  linkgraph completion fish > ~/.config/fish/completions/linkgraph.fish`,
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

func completeFlag(command *cobra.Command, name string, complete cobra.CompletionFunc) {
	if err := command.RegisterFlagCompletionFunc(name, complete); err != nil {
		panic(err) // only a misspelt flag name in this package gets here
	}
}

// peek reads the tree as it stands: a press of Tab must never run CMake. It returns nil on any failure.
func (f *treeFlags) peek(ctx context.Context, config string) *cmakeparse.Tree {
	ctx, cancel := context.WithTimeout(ctx, completionPatience)
	defer cancel()
	passive := treeFlags{buildDir: f.buildDir, config: config, noConfigure: true}
	choice, err := passive.choose()
	if err != nil {
		return nil
	}
	tree, err := passive.read(ctx, choice, nil)
	if err != nil {
		return nil
	}
	return tree
}

func (f *treeFlags) completeTargets(command *cobra.Command, given []string, prefix string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if tree := f.peek(command.Context(), f.config); tree != nil {
		for _, target := range tree.Graph.Targets() {
			if !target.Imported && !target.Type.IsRaw() && !slices.Contains(given, target.Name) {
				names = append(append(names, target.Name), target.Aliases...)
			}
		}
	}
	return offer(names, prefix)
}

func (f *treeFlags) completeFirstTarget(command *cobra.Command, given []string, prefix string) ([]string, cobra.ShellCompDirective) {
	if len(given) > 0 {
		return offer(nil, prefix)
	}
	return f.completeTargets(command, given, prefix)
}

func (f *treeFlags) completeConfigs(command *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
	tree := f.peek(command.Context(), "")
	switch {
	case tree == nil:
		return offer(nil, prefix)
	case tree.CacheValue("CMAKE_GENERATOR") == "Ninja Multi-Config":
		return offer(strings.Split(tree.CacheValue("CMAKE_CONFIGURATION_TYPES"), ";"), prefix)
	}
	return offer([]string{tree.Config}, prefix)
}

// offer leaves out names with control characters, which the shell would print raw.
func offer(names []string, prefix string) ([]string, cobra.ShellCompDirective) {
	names = slices.DeleteFunc(names, func(name string) bool {
		return name == "" || !strings.HasPrefix(name, prefix) || report.Printable(name) != name
	})
	slices.Sort(names)
	return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp
}
