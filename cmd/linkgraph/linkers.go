package main

import (
	"context"

	"github.com/spf13/cobra"

	"linkgraph/linkcheck"
)

const allLinkers = "all"

// linkerFlag is --linker. Empty means the linker on each link line.
type linkerFlag struct{ name string }

func addLinkerFlag(command *cobra.Command) *linkerFlag {
	f := &linkerFlag{}
	addChoice(command, &f.name, "linker", "judge by this linker's rules (default: each target's own)", append(linkcheck.Linkers(), allLinkers)...)
	return f
}

// options are those of the run that gives the findings. With `all` that is the tree's own linker,
// so that a linker nobody uses cannot fail a build.
func (f *linkerFlag) options(targets []string, compile *linkcheck.CompileOptions) linkcheck.Options {
	if f.name == allLinkers {
		return linkcheck.Options{Targets: targets, Compile: *compile}
	}
	return linkcheck.Options{Targets: targets, Linker: f.name, Compile: *compile}
}

// compare returns nil unless the flag is `all`.
func (f *linkerFlag) compare(ctx context.Context, checker *linkcheck.Checker) ([]linkcheck.LinkerVerdicts, error) {
	if f.name != allLinkers {
		return nil, nil
	}
	return checker.CompareLinkers(ctx)
}
