package patch

import (
	"slices"
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
)

// Locate returns where a frame's command starts. The column is 1 if the file cannot be read.
func (e *Editor) Locate(frame graph.Frame) finding.Location {
	if frame.File == "" {
		return finding.Location{}
	}
	location := finding.Location{File: e.tree.Relative(frame.File), Line: frame.Line, Column: 1}
	text, err := e.source(frame.File).text()
	if err != nil {
		return location
	}
	number := 0
	for line := range strings.Lines(text) {
		if number++; number == frame.Line {
			location.Column += len(line) - len(strings.TrimLeft(line, blanks+byteOrderMark))
			break
		}
	}
	return location
}

// Site returns the line a person should look at: the innermost frame in the project that is not in
// the body of a function or macro. Failing that, it is the nearest thing the stack has.
func (e *Editor) Site(stack graph.Stack) graph.Frame {
	if len(stack) == 0 {
		return graph.Frame{}
	}
	var inBody graph.Frame
	for _, frame := range stack {
		if !e.Owns(frame.File) {
			continue
		}
		if c, ok := e.callAt(frame); !ok || enclosingBody(c.Command) == nil {
			return frame
		}
		inBody = frame
	}
	if inBody.File != "" {
		return inBody
	}
	if c, ok := e.fetcher(stack); ok {
		return c.frame()
	}
	return stack[0]
}

// Excerpt marks the argument that is or contains item, or with keyword set, the scope that governs
// it. Without such an argument it marks the command's name. It is nil if the command cannot be read.
func (e *Editor) Excerpt(frame graph.Frame, item string, keyword bool, label string) *finding.Excerpt {
	c, ok := e.callAt(frame)
	if !ok {
		return nil
	}
	start, end := c.Start, c.Start+len(c.Name)
	if at := mentionOf(c.Command, e.asWritten(frame, item, true)); at >= 0 {
		if scope := scopeOf(c.Command, at); keyword && scope >= 0 {
			at = scope
		}
		start, end = c.Args[at].Start, c.Args[at].End
	}
	from := lineStart(c.text, start)
	line, _, _ := strings.Cut(c.text[from:], "\n")
	line = strings.TrimSuffix(line, "\r")
	return &finding.Excerpt{
		Line: lineNumber(c.text, start), Text: line,
		Start: start - from, End: min(end-from, len(line)), Label: label,
	}
}

// mentionOf returns the index of the argument that best matches item, or -1.
func mentionOf(c *listfile.Command, item string) int {
	if item == "" {
		return -1
	}
	if at := indexOf(c, item); at >= 0 {
		return at
	}
	// Only whole words count, or the library m would be found in most arguments.
	return slices.IndexFunc(c.Args, func(arg listfile.Argument) bool {
		return indexWord(arg.Value, item, " \t\r\n;:,<>=/\"") >= 0
	})
}
