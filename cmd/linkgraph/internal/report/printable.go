package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

const tabWidth = 4

// isControl reports whether a terminal would act on r, or reorder the text around it.
func isControl(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Printable spells out control characters and bytes that are not UTF-8. Names come from files that
// anyone may have written, and must not be able to move the cursor or forge a line.
func Printable(text string) string {
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case size == 1 && (r == utf8.RuneError || isControl(r)):
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case isControl(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

// sourceText is Printable for a line of a file. Tabs become spaces, so that carets line up
// whatever the terminal's tab stops.
func sourceText(line string) string {
	var out strings.Builder
	column := 0
	for i, piece := range strings.Split(line, "\t") {
		if i > 0 {
			gap := tabWidth - column%tabWidth
			out.WriteString(spaces(gap))
			column += gap
		}
		piece = Printable(piece)
		out.WriteString(piece)
		column += uniseg.StringWidth(piece)
	}
	return out.String()
}

// width is the number of terminal cells that text takes once it is printable.
func width(text string) int { return uniseg.StringWidth(Printable(text)) }

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }
