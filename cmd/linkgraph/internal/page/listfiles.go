package page

import (
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph"
)

// listfiles holds the lines of each file read so far.
type listfiles map[string][]string

const longestCommand = 30 // lines

// command returns the lines of the command at a frame, or nothing if its file cannot be read. It
// counts brackets and does not parse, which for every file of a large project would take seconds.
func (l listfiles) command(frame graph.Frame) string {
	lines, read := l[frame.File]
	if !read {
		text, _ := listfile.ReadFile(frame.File)
		lines = strings.Split(strings.ReplaceAll(text, "\r", ""), "\n")
		l[frame.File] = lines
	}
	if frame.Line < 1 || frame.Line > len(lines) {
		return ""
	}
	lines = lines[frame.Line-1:]
	indent := lines[0][:len(lines[0])-len(strings.TrimLeft(lines[0], " \t"))]
	var shown []string
	open := 0
	for _, line := range lines {
		if len(shown) == longestCommand {
			shown = append(shown, "…")
			break
		}
		shown = append(shown, strings.TrimPrefix(line, indent))
		code, _, _ := strings.Cut(line, "#")
		if open += strings.Count(code, "(") - strings.Count(code, ")"); open <= 0 {
			break
		}
	}
	return strings.Join(shown, "\n")
}
