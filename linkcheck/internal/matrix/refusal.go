package matrix

import (
	"strconv"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/memo"
)

var (
	// cmakeError matches a heading with the indented paragraphs under it.
	cmakeError = memo.Regexp(`(?m)^CMake Error(?: \(\w+\))?(?: at (.+):(\d+)(?: \(\w+\))?| in .+)?:(.*\n(?:(?: .*)?\n)*)`)
	// outermostCall matches the last line of a call stack.
	outermostCall = memo.Regexp(`\ACall Stack.*\n(?:  .*\n)*  (.+):(\d+) \(\w+\)\n`)
)

// Refusal takes the first error from CMake's output, as one line. The place is nil if CMake gives none.
func Refusal(output string) (reason string, at *finding.Location) {
	const longest = 400
	output += "\n"
	reason = output
	if m := cmakeError().FindStringSubmatch(output); m != nil {
		reason = m[3]
		// An error in a find module is the business of the line that asked for the package.
		_, rest, _ := strings.Cut(output, m[0])
		if call := outermostCall().FindStringSubmatch(rest); call != nil && strings.HasPrefix(m[1], "/") {
			m = call
		}
		if line, err := strconv.Atoi(m[2]); err == nil {
			at = &finding.Location{File: m[1], Line: line, Column: 1}
		}
	}
	reason = strings.Join(strings.Fields(reason), " ")
	if len(reason) > longest {
		reason = strings.ToValidUTF8(reason[:longest], "") + "..."
	}
	return reason, at
}
