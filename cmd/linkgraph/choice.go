package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choiceFlag is a flag that takes one of a few words, so that a typo fails before CMake runs.
type choiceFlag struct {
	value   *string
	allowed []string
}

// addChoice declares and completes such a flag. Its default is what value holds.
func addChoice(command *cobra.Command, value *string, name, usage string, allowed ...string) {
	command.Flags().Var(choiceFlag{value, allowed}, name, usage)
	completeFlag(command, name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
}

func (c choiceFlag) String() string { return *c.value }
func (c choiceFlag) Type() string   { return strings.Join(c.allowed, "|") }

func (c choiceFlag) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("choose from %s", strings.Join(c.allowed, ", "))
	}
	*c.value = value
	return nil
}
