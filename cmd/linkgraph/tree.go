package main

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"linkgraph/cmakeparse"
	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/cmd/linkgraph/internal/settings"
	"linkgraph/linkcheck"
)

// treeFlags are the flags of every command that reads a build tree.
type treeFlags struct {
	buildDir, config string
	noConfigure      bool
}

func addTreeFlags(command *cobra.Command) *treeFlags {
	f, flags := &treeFlags{}, command.Flags()
	flags.StringVarP(&f.buildDir, "build-dir", "B", "", "the build tree's `DIR` (default: the settings', or the only one nearby)")
	flags.StringVar(&f.config, "config", "", "the `NAME` of a configuration of a multi-config tree")
	flags.BoolVar(&f.noConfigure, "no-configure", false, "never run CMake; infer what it has not recorded")
	completeFlag(command, "build-dir", completeDirs)
	completeFlag(command, "config", f.completeConfigs)
	return f
}

// treeChoice is a build tree's folder, with the settings that go with it.
type treeChoice struct {
	buildDir string
	settings *settings.Settings
}

// named returns the tree that -B or else the settings name. Its buildDir is empty if neither does.
func (f *treeFlags) named() (treeChoice, error) {
	chosen, err := settings.LoadFor(workingDir(), f.buildDir)
	if err != nil {
		return treeChoice{}, err
	}
	return treeChoice{cmp.Or(f.buildDir, chosen.BuildDir), chosen}, nil
}

func (f *treeFlags) choose() (treeChoice, error) {
	choice, err := f.named()
	if err != nil || choice.buildDir != "" {
		return choice, err
	}
	if choice.buildDir, err = cmakeparse.Find(workingDir()); err != nil {
		return choice, err
	}
	choice.settings, err = settings.LoadFor(workingDir(), choice.buildDir)
	return choice, err
}

// open reads the tree and its settings.
func (f *treeFlags) open(ctx context.Context, status *report.Status) (*cmakeparse.Tree, *settings.Settings, error) {
	choice, err := f.choose()
	if err != nil {
		return nil, nil, err
	}
	tree, err := f.loadChoice(ctx, choice, status)
	return tree, choice.settings, err
}

// loadChoice says on stderr when CMake runs and what was inferred.
func (f *treeFlags) loadChoice(ctx context.Context, choice treeChoice, status *report.Status) (*cmakeparse.Tree, error) {
	tree, err := f.read(ctx, choice, status.Say)
	if err != nil {
		return nil, err
	}
	for _, caveat := range tree.Caveats {
		status.Say(caveat)
	}
	return tree, nil
}

func (f *treeFlags) read(ctx context.Context, choice treeChoice, notify func(string)) (*cmakeparse.Tree, error) {
	return cmakeparse.Load(ctx, cmakeparse.Options{
		BuildDir: choice.buildDir, Config: cmp.Or(f.config, choice.settings.ConfigFor(choice.buildDir)),
		NoConfigure: f.noConfigure, Notify: notify,
	})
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
