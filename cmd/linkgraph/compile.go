package main

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"linkgraph/linkcheck"
)

// addCompileFlags declares --compile, --compile-budget and -j.
func addCompileFlags(command *cobra.Command) *linkcheck.CompileOptions {
	options := &linkcheck.CompileOptions{}
	addChoice(command, (*string)(&options.Mode), "compile", "which sources to compile, into linkgraph's cache (default: the settings', or changed)",
		string(linkcheck.CompileChanged), string(linkcheck.CompileAll), string(linkcheck.CompileNever))
	command.Flags().Func("compile-budget", "stop compiling after this `DURATION`; 0 for no limit (default: the settings', or 30s; none with --compile all)", func(text string) error {
		budget, err := time.ParseDuration(text)
		if err != nil || budget < 0 {
			return errors.New("give a duration such as 30s or 2m, or 0 for no limit")
		}
		options.Budget = cmp.Or(budget, linkcheck.NoBudget)
		return nil
	})
	command.Flags().FuncP("jobs", "j", "run up to `N` compilers at once (default: the settings', or one for each core)", func(text string) (err error) {
		if options.Jobs, err = strconv.Atoi(text); err != nil || options.Jobs < 1 {
			return errors.New("give a number from 1 up")
		}
		return nil
	})
	for _, name := range []string{"compile-budget", "jobs"} {
		completeFlag(command, name, cobra.NoFileCompletions)
	}
	return options
}
