package main

import (
	"github.com/spf13/cobra"
)

// addSearchFlags declares the flags that audit and bundle share.
func addSearchFlags(command *cobra.Command, libraryPath, search *[]string) {
	command.Flags().StringArrayVar(libraryPath, "library-path", nil, "a `DIR` that will be on LD_LIBRARY_PATH (repeatable)")
	command.Flags().StringArrayVar(search, "search", nil, "look for what is missing anywhere under `DIR` (repeatable)")
	for _, name := range []string{"library-path", "search"} {
		completeFlag(command, name, completeDirs)
	}
}
