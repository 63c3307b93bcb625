package linkcheck

import (
	"linkgraph/cmakeparse"
	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/patch"
)

// Locator gives the frames of call stacks their columns. It reads each listfile once.
type Locator struct{ editor *patch.Editor }

// NewLocator returns a Locator for the listfiles of a tree.
func NewLocator(tree *cmakeparse.Tree) Locator {
	return Locator{patch.NewEditor(tree.Plan(), listfile.ReadFile)}
}

// Locate returns the place of each frame, innermost first.
func (l Locator) Locate(stack graph.Stack) []finding.Location {
	locations := make([]finding.Location, 0, len(stack))
	for _, frame := range stack {
		locations = append(locations, l.editor.Locate(frame))
	}
	return locations
}

// listfiles holds each listfile as first read. Edits refer to that text, and a later change is noticed.
type listfiles struct {
	readFile func(path string) (string, error)
	texts    memo.Results[string, string]
}

func (l *listfiles) read(path string) (string, error) {
	return l.texts.Get(path, func() (string, error) { return l.readFile(path) })
}
