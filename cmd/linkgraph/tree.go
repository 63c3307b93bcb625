package main

import (
	"context"

	"github.com/spf13/cobra"

	"linkgraph/cmakeparse"
	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/linkcheck"
)

// treeFlags are the flags of every command that reads a build tree.
type treeFlags struct{ linkcheck.Project }

func addTreeFlags(command *cobra.Command) *treeFlags {
	f, flags := &treeFlags{}, command.Flags()
	flags.StringVarP(&f.BuildDir, "build-dir", "B", "", "the build tree's `DIR` (default: the settings', or the only one nearby)")
	flags.StringVar(&f.Config, "config", "", "the `NAME` of a configuration of a multi-config tree")
	flags.BoolVar(&f.NoConfigure, "no-configure", false, "never run CMake; infer what it has not recorded")
	completeFlag(command, "build-dir", completeDirs)
	completeFlag(command, "config", f.completeConfigs)
	return f
}

// open says on stderr when CMake runs and what was inferred. The caller must close the checker.
func (c *console) open(ctx context.Context, project linkcheck.Project, options linkcheck.Options) (*linkcheck.Checker, error) {
	project.Notify, options.Progress = c.status.Say, c.status.Progress
	if options.Compile.Progress == nil {
		options.Compile.Progress = func(done, total int, source string) { c.status.Progress(done, total, "compiling "+source) }
	}
	checker, err := linkcheck.Open(ctx, project, options)
	if err != nil {
		return nil, err
	}
	for _, caveat := range checker.Tree().Caveats {
		c.status.Say(caveat)
	}
	return checker, nil
}

func locator(tree *cmakeparse.Tree) report.Locator {
	return linkcheck.NewLocator(tree).Locate
}
