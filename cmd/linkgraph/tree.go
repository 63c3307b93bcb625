package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"linkgraph/cmakeparse"
	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/linkcheck"
)

// treeFlags are the flags of every command that reads a build tree.
type treeFlags struct {
	buildDir, config string
	noConfigure      bool
}

func addTreeFlags(command *cobra.Command) *treeFlags {
	f, flags := &treeFlags{}, command.Flags()
	flags.StringVarP(&f.buildDir, "build-dir", "B", "", "the build tree's `DIR` (default: the only one nearby)")
	flags.StringVar(&f.config, "config", "", "the `NAME` of a configuration of a multi-config tree")
	flags.BoolVar(&f.noConfigure, "no-configure", false, "never run CMake; infer what it has not recorded")
	completeFlag(command, "build-dir", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	completeFlag(command, "config", f.completeConfigs)
	return f
}

// load reads the tree, and says on stderr when CMake runs and what was inferred.
func (f *treeFlags) load(ctx context.Context, status *report.Status) (*cmakeparse.Tree, error) {
	tree, err := f.read(ctx, status.Say)
	if err != nil {
		return nil, err
	}
	for _, caveat := range tree.Caveats {
		status.Say(caveat)
	}
	return tree, nil
}

func (f *treeFlags) read(ctx context.Context, notify func(string)) (*cmakeparse.Tree, error) {
	options := cmakeparse.Options{BuildDir: f.buildDir, Config: f.config, NoConfigure: f.noConfigure, Notify: notify}
	if options.BuildDir == "" {
		var err error
		if options.BuildDir, err = cmakeparse.Find(workingDir()); err != nil {
			return nil, err
		}
	}
	return cmakeparse.Load(ctx, options)
}

// workingDir is absolute if it can be, since it appears in messages.
func workingDir() string {
	if dir, err := os.Getwd(); err == nil {
		return dir
	}
	return "."
}

func locator(tree *cmakeparse.Tree) report.Locator {
	return linkcheck.NewLocator(tree).Locate
}
