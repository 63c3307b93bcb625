package main

import (
	"errors"
	"io"
	"os"
	"sync/atomic"
	"syscall"

	"golang.org/x/term"

	"linkgraph/cmd/linkgraph/internal/report"
)

// console is where commands write: results to out, everything else to status.
type console struct {
	out      *output
	colour   bool
	terminal bool
	status   *report.Status
}

func newConsole() *console {
	return &console{
		out:      &output{Writer: os.Stdout},
		terminal: isTerminal(os.Stdout),
		colour:   isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "",
		status:   report.NewStatus(os.Stderr, terminalWidth(os.Stderr)),
	}
}

func isTerminal(file *os.File) bool {
	return os.Getenv("TERM") != "dumb" && term.IsTerminal(int(file.Fd()))
}

// terminalWidth is 0 for anything but a terminal.
func terminalWidth(file *os.File) int {
	if !isTerminal(file) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// output drops what is written once the reader has gone. Other errors, such as a full disk, still count,
// and are kept because cobra disregards them when it prints help.
type output struct {
	io.Writer
	failure atomic.Pointer[error]
}

func (o *output) Write(data []byte) (int, error) {
	n, err := o.Writer.Write(data)
	if errors.Is(err, syscall.EPIPE) {
		return len(data), nil
	}
	if err != nil {
		o.failure.CompareAndSwap(nil, &err)
	}
	return n, err
}

// err returns the first error of a write.
func (o *output) err() error {
	if failure := o.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}
