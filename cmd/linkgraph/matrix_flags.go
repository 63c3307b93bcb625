package main

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"linkgraph/linkcheck"
)

// addRowFlags declares the flags that name configurations.
func addRowFlags(command *cobra.Command, source *treeFlags) *linkcheck.MatrixOptions {
	options, flags := &linkcheck.MatrixOptions{}, command.Flags()
	flags.StringArrayVar(&options.Vary, "vary", nil, "configure with each value of a cache variable, as `NAME[=V1,V2]`; the default is ON,OFF (repeatable)")
	flags.StringArrayVar(&options.Presets, "preset", nil, "configure with the preset of this `NAME` (repeatable)")
	flags.StringArrayVar(&options.Toolchains, "toolchain", nil, "configure with this toolchain `FILE` (repeatable)")
	flags.Func("configure-timeout", "give up a configuration if CMake takes this `DURATION`; 0 for no limit (default: the settings', or 10m)", func(text string) error {
		limit, err := time.ParseDuration(text)
		if err != nil || limit < 0 {
			return errors.New("give a duration such as 30s or 2m, or 0 for no limit")
		}
		options.ConfigureTimeout = cmp.Or(limit, linkcheck.NoBudget)
		return nil
	})
	completeFlag(command, "vary", source.completeOptions)
	completeFlag(command, "preset", source.completePresets)
	completeFlag(command, "configure-timeout", cobra.NoFileCompletions)
	return options
}

// addFlipFlags declares the flags that say which options are flipped.
func addFlipFlags(command *cobra.Command, source *treeFlags, options *linkcheck.MatrixOptions) {
	command.Flags().Func("depth", "flip up to `N` options at once, where they can interact", func(text string) (err error) {
		if options.Depth, err = strconv.Atoi(text); err != nil || options.Depth < 1 {
			return errors.New("give a number from 1 up")
		}
		return nil
	})
	command.Flags().StringArrayVar(&options.Skip, "skip", nil, "do not flip the options that match this `GLOB` (repeatable)")
	completeFlag(command, "depth", cobra.NoFileCompletions)
	completeFlag(command, "skip", source.completeOptions)
}

// openRow is open, for the configuration that the flags name, if they name one.
func (c *console) openRow(ctx context.Context, project linkcheck.Project, options linkcheck.Options, row *linkcheck.MatrixOptions) (checker *linkcheck.Checker, closeAll func(), err error) {
	own, err := c.open(ctx, project, options)
	if err != nil {
		return nil, nil, err
	}
	if len(row.Vary)+len(row.Presets)+len(row.Toolchains) == 0 {
		return own, own.Close, nil
	}
	if checker, err = own.Configure(ctx, *row); err != nil {
		own.Close()
		return nil, nil, err
	}
	return checker, func() {
		checker.Close()
		own.Close()
	}, nil
}

func (f *treeFlags) completePresets(command *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
	if tree := f.peek(command.Context(), f.Config); tree != nil {
		return offer(tree.Presets(), prefix)
	}
	return offer(nil, prefix)
}

func (f *treeFlags) completeOptions(command *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
	names := []string{"BUILD_SHARED_LIBS"}
	if tree := f.peek(command.Context(), f.Config); tree != nil && !strings.Contains(prefix, "=") {
		for _, option := range tree.Plan().Options {
			names = append(names, option.Name)
		}
	}
	return offer(names, prefix)
}
