package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// A build outside a git checkout sets these with -ldflags '-X main.version=... -X main.commit=...'.
var version, commit string

type build struct {
	version, commit string
	modified        bool
}

func newVersionCommand(con *console) *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Print the version and the commit it was built from",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintln(con.out, "linkgraph", currentBuild())
			return err
		},
	}
}

func currentBuild() build {
	var b build
	if info, ok := debug.ReadBuildInfo(); ok {
		b.version = strings.Trim(info.Main.Version, "()")
		for _, setting := range info.Settings {
			switch setting.Key {
			case "vcs.revision":
				b.commit = setting.Value
			case "vcs.modified":
				b.modified = setting.Value == "true"
			}
		}
	}
	b.version, b.commit = cmp.Or(version, b.version, "devel"), cmp.Or(commit, b.commit, "unknown")
	return b
}

func (b build) String() string {
	state := ""
	if b.modified {
		state = " with local changes"
	}
	return fmt.Sprintf("%s (commit %.12s%s, %s, %s/%s)", b.version, b.commit, state, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
