// Linkgraph says which targets of a CMake project will fail to link or to start, and which line is at fault.
package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"
)

const (
	exitClean    = 0
	exitFindings = 1
	exitFailure  = 2
)

// errFindings ends a command that has printed findings at the --fail-on level.
var errFindings = errors.New("findings at the --fail-on level")

func main() {
	ballast := paceCollector()
	code := run(os.Args[1:])
	runtime.KeepAlive(ballast)
	os.Exit(code)
}

// stopSignals leaves SIGHUP alone under nohup.
func stopSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals()...)
	defer stop()
	// A second Ctrl-C kills the process, in case the first finds nothing watching the context.
	context.AfterFunc(ctx, stop)
	// With the signal caught, `linkgraph check | head` still exits with its verdict.
	// Ignoring it would do too, but CMake would inherit that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	con := newConsole()
	root := newRootCommand(con)
	root.SetArgs(args)
	// Cobra runs this hook only once the command, its flags and the number of arguments are accepted.
	understood := false
	root.PersistentPreRun = func(*cobra.Command, []string) { understood = true }

	command, err := root.ExecuteContextC(ctx)
	err = cmp.Or(err, con.out.err())
	switch {
	case err == nil:
		return exitClean
	case errors.Is(err, errFindings):
		return exitFindings
	case ctx.Err() != nil:
		con.status.Say("interrupted")
	case !understood && con.out.err() == nil:
		con.status.Say(err.Error())
		con.status.Say("see `" + command.CommandPath() + " --help`")
	default:
		con.status.Say(err.Error())
	}
	return exitFailure
}
