package patch

import (
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
)

// patchLines lists the lines that one file's sorted edits remove and add. Removed lines are numbered
// as before the edits, and added ones as after.
func patchLines(text string, edits []finding.Edit) []finding.PatchLine {
	var lines []finding.PatchLine
	shift := 0
	for len(edits) > 0 {
		file, start := edits[0].File, lineStart(text, edits[0].Offset)
		end := start
		var hunk []finding.Edit
		for len(edits) > 0 && (hunk == nil || edits[0].Offset < end || end == len(text)) {
			edit := edits[0]
			_, after, _ := strings.Cut(text[edit.Offset+edit.Length:], "\n")
			edit.Offset -= start
			end, hunk, edits = len(text)-len(after), append(hunk, edit), edits[1:]
		}
		before, after := splitLines(text[start:end]), splitLines(Apply(text[start:end], hunk))
		first := lineNumber(text, start)
		lines = append(lines, diff(file, before, after, first, first+shift)...)
		shift += len(after) - len(before)
	}
	return lines
}

func splitLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

// diff compares two short runs of lines. At each difference it resumes at the nearest common line.
func diff(file string, before, after []string, oldLine, newLine int) []finding.PatchLine {
	var lines []finding.PatchLine
	for i, j := 0, 0; i < len(before) || j < len(after); i, j = i+1, j+1 {
		removed, added := max(len(before)-i, 0), max(len(after)-j, 0)
		for skip := 0; i+skip < len(before) && skip < removed+added; skip++ {
			if at := slices.Index(after[j:], before[i+skip]); at >= 0 && skip+at < removed+added {
				removed, added = skip, at
			}
		}
		for end := i + removed; i < end; i++ {
			lines = append(lines, finding.PatchLine{File: file, Line: oldLine + i, Text: before[i]})
		}
		for end := j + added; j < end; j++ {
			lines = append(lines, finding.PatchLine{File: file, Line: newLine + j, Added: true, Text: after[j]})
		}
	}
	return lines
}
