// Package trace turns CMake's trace of a configure run into targets and edges.
//
// The JSON trace has one line per executed command, with expanded arguments and the depth of the
// call stack. The stack itself, and the directory a command ran in, are rebuilt from those depths.
package trace

import (
	"bufio"
	"io"

	"linkgraph/graph"
)

const maxLine = 256 << 20

// Call is one executed command that bears on linking.
type Call struct {
	Args  []string
	Stack graph.Stack // never empty
	Dir   int         // index into Trace.Dirs
}

// Dir is one directory scope.
type Dir struct {
	Path   string
	Parent int // -1 for the top
	Start  int // how many calls came before it was entered
}

// Trace is the part of a configure run that bears on linking.
type Trace struct {
	Calls []Call
	Dirs  []Dir
	// Definitions are the commands that make cache entries, in the order in which they ran.
	Definitions []Definition
	// Files are the listfiles that ran.
	Files []string
	// Rough is set for the text trace of CMake 3.16, which has no stacks and no argument boundaries.
	Rough bool
}

func scanLines(r io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 1<<20), maxLine)
	return lines
}
