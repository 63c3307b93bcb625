package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/rivo/uniseg"
)

const (
	eraseLine = "\r\x1b[K"
	// redrawInterval also keeps a quick run from showing progress at all.
	redrawInterval = 100 * time.Millisecond
)

// Status writes messages and one progress line to stderr. It is not safe for concurrent use.
// Write errors are dropped, since there is nowhere left to report them.
type Status struct {
	w       io.Writer
	columns int
	drawn   time.Time
	showing bool
}

// NewStatus takes the width of the terminal that w is. With 0, progress is not shown.
func NewStatus(w io.Writer, columns int) *Status {
	return &Status{w: w, columns: columns, drawn: time.Now()}
}

// Say prints a message. Lines after the first are indented, so that none can pass for another message.
func (s *Status) Say(message string) {
	s.Clear()
	prefix := "linkgraph: "
	for line := range strings.SplitSeq(strings.TrimSpace(message), "\n") {
		_, _ = fmt.Fprintln(s.w, strings.TrimRight(prefix+sourceText(line), " "))
		prefix = "  "
	}
}

// Progress redraws the progress line.
func (s *Status) Progress(done, total int, target string) {
	s.Show(fmt.Sprintf("[%d/%d] %s", done, total, target))
}

// Show puts any text on the progress line.
func (s *Status) Show(text string) {
	if time.Since(s.drawn) >= redrawInterval {
		s.draw(text)
	}
}

func (s *Status) draw(text string) {
	if s.columns == 0 {
		return
	}
	s.drawn, s.showing = time.Now(), true
	// A line that wrapped could not be erased.
	line := clipped(Printable(text), s.columns-1)
	_, _ = io.WriteString(s.w, eraseLine+line)
}

// Clear erases the progress line.
func (s *Status) Clear() {
	if s.showing {
		s.showing = false
		_, _ = io.WriteString(s.w, eraseLine)
	}
}

func clipped(text string, cells int) string {
	for clusters := uniseg.NewGraphemes(text); clusters.Next(); {
		if cells -= clusters.Width(); cells < 0 {
			start, _ := clusters.Positions()
			return text[:start]
		}
	}
	return text
}
