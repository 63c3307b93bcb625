package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is a flag that takes one of a few words, so that a typo fails before CMake runs.
type choice struct {
	value   *string
	allowed []string
}

// addChoice declares and completes such a flag. Its default is what value holds.
func addChoice(command *cobra.Command, value *string, name, usage string, allowed ...string) {
	command.Flags().Var(choice{value, allowed}, name, usage)
	completeFlag(command, name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("choose from %s", strings.Join(c.allowed, ", "))
	}
	*c.value = value
	return nil
}
