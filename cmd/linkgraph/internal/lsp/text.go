package lsp

import (
	"strings"
	"unicode/utf16"
)

const byteOrderMark = "\ufeff"

// span is a range of bytes.
type span struct{ start, end int }

func (s span) holds(offset int) bool { return s.start <= offset && offset <= s.end }

// lineSpan returns a line, counted from 0, without its ending. Past the last line it is empty.
func lineSpan(text string, line int) span {
	start := 0
	for range line {
		next := strings.IndexByte(text[start:], '\n')
		if next < 0 {
			return span{len(text), len(text)}
		}
		start += next + 1
	}
	content, _, _ := strings.Cut(text[start:], "\n")
	return span{start, start + len(strings.TrimSuffix(content, "\r"))}
}

// visibleLine is lineSpan without a byte order mark.
func visibleLine(text string, line int) span {
	s := lineSpan(text, line)
	if s.start == 0 && strings.HasPrefix(text, byteOrderMark) {
		s.start = len(byteOrderMark)
	}
	return s
}

func positionAt(text string, offset int) position {
	before := text[:min(max(offset, 0), len(text))]
	at := position{Line: strings.Count(before, "\n")}
	for _, r := range before[strings.LastIndexByte(before, '\n')+1:] {
		at.Character += utf16.RuneLen(r)
	}
	return at
}

// offsetAt takes a position past the end of its line to mean that end, as the protocol asks.
func offsetAt(text string, at position) int {
	line, units := lineSpan(text, at.Line), 0
	for i, r := range text[line.start:line.end] {
		if units += utf16.RuneLen(r); units > at.Character {
			return line.start + i
		}
	}
	return line.end
}

func rangeOf(text string, s span) textRange {
	return textRange{positionAt(text, s.start), positionAt(text, s.end)}
}

// rangeInBuffer is rangeOf for a file's text as an editor shows it. Most hide a byte order mark.
func rangeInBuffer(text string, s span, buffer string) textRange {
	if rest, marked := strings.CutPrefix(text, byteOrderMark); marked {
		text, s = rest, span{s.start - len(byteOrderMark), s.end - len(byteOrderMark)}
	}
	if strings.HasPrefix(buffer, byteOrderMark) {
		text, s = byteOrderMark+text, span{s.start + len(byteOrderMark), s.end + len(byteOrderMark)}
	}
	return rangeOf(text, s)
}

func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// sameText overlooks what editors change on loading a file: the byte order mark, the kind of line
// ending, and whether the last line has one.
func sameText(a, b string) bool {
	bare := func(text string) string {
		return strings.TrimSuffix(unixLines(strings.TrimPrefix(text, byteOrderMark)), "\n")
	}
	return bare(a) == bare(b)
}
