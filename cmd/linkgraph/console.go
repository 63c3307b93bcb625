package main

import (
	"errors"
	"io"
	"os"
	"syscall"

	"golang.org/x/term"

	"linkgraph/cmd/linkgraph/internal/report"
)

// console is where commands write: results to out, everything else to status.
type console struct {
	out      io.Writer
	colour   bool
	terminal bool
	status   *report.Status
}

func newConsole() *console {
	return &console{
		out:      quietPipe{os.Stdout},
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

// quietPipe drops output once the reader has gone. Other errors, such as a full disk, still count.
type quietPipe struct{ io.Writer }

func (p quietPipe) Write(data []byte) (int, error) {
	n, err := p.Writer.Write(data)
	if errors.Is(err, syscall.EPIPE) {
		return len(data), nil
	}
	return n, err
}
