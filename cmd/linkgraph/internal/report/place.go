package report

import (
	"fmt"

	"linkgraph/linkcheck/finding"
)

// place leaves out a line or column that is not known.
func place(at finding.Location) string {
	switch {
	case at.Line == 0:
		return at.File
	case at.Column == 0:
		return fmt.Sprintf("%s:%d", at.File, at.Line)
	}
	return fmt.Sprintf("%s:%d:%d", at.File, at.Line, at.Column)
}

func fileAndLine(l *finding.Location) string { return fmt.Sprintf("%s:%d", l.File, l.Line) }
