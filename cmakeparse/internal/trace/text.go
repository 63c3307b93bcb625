package trace

import (
	"io"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"linkgraph/graph"
)

var textRecord = regexp.MustCompile(`^(/.*?)\((\d+)\):  (\w+)\((.*)$`)

// ReadText reads the trace of CMake 3.16.
func ReadText(r io.Reader) (*Trace, error) {
	lines := scanLines(r)
	scopes := &scopes{trace: &Trace{Rough: true}}
	for lines.Scan() {
		m := textRecord.FindStringSubmatch(lines.Text())
		if m == nil {
			continue
		}
		line, _ := strconv.Atoi(m[2])
		frame := graph.Frame{File: m[1], Line: line, Command: strings.ToLower(m[3])}
		// With no depths, only a CMakeLists.txt tells which directory is being configured.
		if len(scopes.open) == 0 || filepath.Base(frame.File) == "CMakeLists.txt" {
			scopes.enter(frame, 1, 0)
		}
		if mayDefine(frame.Command, []byte(m[4])) {
			scopes.trace.define(strings.Fields(strings.TrimSuffix(m[4], ")")), graph.Stack{frame})
		}
		if strings.Contains(frame.File, "/CMakeFiles/CMakeTmp/") || !mayMatter(frame.Command, []byte(m[4])) {
			continue
		}
		if args := strings.Fields(strings.TrimSuffix(m[4], ")")); matters(frame.Command, args) {
			scopes.trace.Calls = append(scopes.trace.Calls, Call{Args: args, Stack: graph.Stack{frame}, Dir: scopes.top().dir})
		}
	}
	return scopes.trace, lines.Err()
}
