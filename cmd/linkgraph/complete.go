package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"linkgraph/cmakeparse"
	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/graph"
	"linkgraph/linkcheck"
)

// completionPatience bounds the wait for a tree that another linkgraph is regenerating.
const completionPatience = 2 * time.Second

var completeDirs = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)

func completeFlag(command *cobra.Command, name string, complete cobra.CompletionFunc) {
	if err := command.RegisterFlagCompletionFunc(name, complete); err != nil {
		panic(err) // only a misspelt flag name in this package gets here
	}
}

// peek reads the tree as it stands: a press of Tab must never run CMake. It returns nil on any failure.
func (f *treeFlags) peek(ctx context.Context, config string) *cmakeparse.Tree {
	ctx, cancel := context.WithTimeout(ctx, completionPatience)
	defer cancel()
	checker, err := linkcheck.Open(ctx, linkcheck.Project{BuildDir: f.BuildDir, Config: config, NoConfigure: true}, linkcheck.Options{})
	if err != nil {
		return nil
	}
	defer checker.Close()
	return checker.Tree()
}

func (f *treeFlags) completeTargets(command *cobra.Command, given []string, prefix string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if tree := f.peek(command.Context(), f.Config); tree != nil {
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

// completeWhy offers, for NAME, whatever the target's edges lead to.
func (f *treeFlags) completeWhy(command *cobra.Command, given []string, prefix string) ([]string, cobra.ShellCompDirective) {
	operands, err := parseLateFlags(command, given)
	if err == nil && len(operands) == 0 {
		return f.completeTargets(command, nil, prefix)
	}
	if err != nil || len(operands) > 1 {
		return offer(nil, prefix)
	}
	tree := f.peek(command.Context(), f.Config)
	if tree == nil || tree.Graph.Find(operands[0]) == nil {
		return offer(nil, prefix)
	}
	var names []string
	seen := map[*graph.Target]bool{}
	for queue := []*graph.Target{tree.Graph.Find(operands[0])}; len(queue) > 0; queue = queue[1:] {
		for _, edge := range tree.Graph.From(queue[0]) {
			if !seen[edge.To] {
				seen[edge.To], queue = true, append(queue, edge.To)
				names = append(append(names, edge.To.Name), edge.To.Aliases...)
			}
		}
	}
	return offer(names, prefix)
}

// offer leaves out names with control characters, which the shell would print raw.
func offer(names []string, prefix string) ([]string, cobra.ShellCompDirective) {
	names = slices.DeleteFunc(names, func(name string) bool {
		return name == "" || !strings.HasPrefix(name, prefix) || report.Printable(name) != name
	})
	slices.Sort(names)
	return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp
}
