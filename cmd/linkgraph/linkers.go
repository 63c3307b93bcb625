package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"linkgraph/cmakeparse"
	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/cmd/linkgraph/internal/settings"
	"linkgraph/linkcheck"
)

const allLinkers = "all"

var linkers = []string{"bfd", "gold", "lld", "mold"}

// linkerFlag is --linker. Empty means the linker on each link line.
type linkerFlag struct{ name string }

func addLinkerFlag(command *cobra.Command) *linkerFlag {
	f := &linkerFlag{}
	addChoice(command, &f.name, "linker", "judge by this linker's rules (default: each target's own)", append(slices.Clone(linkers), allLinkers)...)
	return f
}

// options are those of the run that gives the findings. With `all` that is the tree's own linker,
// so that a linker nobody uses cannot fail a build.
func (f *linkerFlag) options(targets []string, chosen *settings.Settings, status *report.Status) linkcheck.Options {
	options := checkOptions(chosen, status)
	options.Targets = targets
	if f.name != allLinkers {
		options.Linker = f.name
	}
	return options
}

// compare checks the targets once per linker. It returns nil unless the flag is `all`.
func (f *linkerFlag) compare(ctx context.Context, tree *cmakeparse.Tree, options linkcheck.Options, status *report.Status) ([]report.LinkerColumn, error) {
	if f.name != allLinkers {
		return nil, nil
	}
	var columns []report.LinkerColumn
	for _, name := range linkers {
		options.Linker = name
		options.Progress = func(done, total int, target string) { status.Progress(done, total, target+" ("+name+")") }
		checked, err := linkcheck.Check(ctx, tree, options)
		if err != nil {
			return nil, fmt.Errorf("with --linker %s: %w", name, err)
		}
		columns = append(columns, report.LinkerColumn{Linker: name, Targets: checked.Targets})
	}
	return columns, nil
}

// checkOptions judge every target by its own linker.
func checkOptions(chosen *settings.Settings, status *report.Status) linkcheck.Options {
	return linkcheck.Options{HostLibraries: chosen.HostLibraries, Progress: status.Progress}
}
