package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

var platformNames = []string{"windows", "macos"}

// platformFlag is --platform, which may be repeated or take a list.
type platformFlag struct{ names *[]string }

func addPlatformFlag(command *cobra.Command) *[]string {
	names := new([]string)
	command.Flags().Var(platformFlag{names}, "platform", "also warn of what may not link there; repeat it for both (default: the settings')")
	completeFlag(command, "platform", func(_ *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
		given := prefix[:strings.LastIndex(prefix, ",")+1]
		var offers []string
		for _, name := range platformNames {
			if !strings.Contains(given, name) {
				offers = append(offers, given+name)
			}
		}
		return offer(offers, prefix)
	})
	return names
}

func (f platformFlag) String() string { return strings.Join(*f.names, ",") }
func (f platformFlag) Type() string   { return strings.Join(platformNames, "|") }

func (f platformFlag) Set(value string) error {
	for name := range strings.SplitSeq(value, ",") {
		if err := (choiceFlag{new(string), platformNames}).Set(name); err != nil {
			return err
		}
		if !slices.Contains(*f.names, name) {
			*f.names = append(*f.names, name)
		}
	}
	return nil
}
