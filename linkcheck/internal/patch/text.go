package patch

import (
	"strings"

	"linkgraph/linkcheck/internal/memo"
)

const (
	blanks        = " \t"
	byteOrderMark = "\ufeff"
)

func lineNumber(text string, offset int) int { return strings.Count(text[:offset], "\n") + 1 }

// lineStart returns where the line that holds offset begins, after any byte order mark.
func lineStart(text string, offset int) int {
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	if start == 0 && strings.HasPrefix(text[:offset], byteOrderMark) {
		return len(byteOrderMark)
	}
	return start
}

// indentAt returns the indentation of offset's line, and whether nothing else precedes offset on it.
func indentAt(text string, offset int) (indent string, first bool) {
	before := text[lineStart(text, offset):offset]
	rest := strings.TrimLeft(before, blanks)
	return before[:len(before)-len(rest)], rest == ""
}

func skipBlanks(text string, offset int) int {
	return len(text) - len(strings.TrimLeft(text[offset:], blanks))
}

var bracketComment = memo.Regexp(`^#\[(=*)\[`)

// nextLine returns the start of the next line, if only blanks and comments lie before it.
func nextLine(text string, offset int) (int, bool) {
	for {
		offset = skipBlanks(text, offset)
		rest := text[offset:]
		if opening := bracketComment().FindStringSubmatch(rest); opening != nil {
			_, after, _ := strings.Cut(rest, "]"+opening[1]+"]")
			offset = len(text) - len(after)
			continue
		}
		line, after, _ := strings.Cut(rest, "\n")
		return len(text) - len(after), line == "" || line == "\r" || line[0] == '#'
	}
}

// lineEnding returns the ending in use at offset.
func lineEnding(text string, offset int) string {
	at := strings.LastIndexByte(text, '\n')
	if next := strings.IndexByte(text[offset:], '\n'); next >= 0 {
		at = offset + next
	}
	if at > 0 && text[at-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// indentStep returns the first indentation that a file uses.
func indentStep(text string) string {
	for line := range strings.Lines(text) {
		if rest := strings.TrimLeft(line, blanks); len(rest) < len(line) && strings.TrimSpace(rest) != "" {
			if step := line[:len(line)-len(rest)]; len(step) <= 4 {
				return step
			}
		}
	}
	return "  "
}

// indexWord finds word in text with a separator or an end on either side.
func indexWord(text, word, separators string) int {
	for from := 0; word != ""; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			break
		}
		start, end := from+at, from+at+len(word)
		if (start == 0 || strings.IndexByte(separators, text[start-1]) >= 0) &&
			(end == len(text) || strings.IndexByte(separators, text[end]) >= 0) {
			return start
		}
		from = start + 1
	}
	return -1
}
