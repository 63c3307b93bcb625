package report

import "strings"

// Style says how text is shown.
type Style struct {
	Colour bool
	// Verbose adds every symbol, place searched and alternative fix.
	Verbose bool
}

// ink holds the parameters of an ANSI "select graphic rendition" sequence.
type ink string

const (
	plain   ink = ""
	bold    ink = "1"
	faint   ink = "2"
	red     ink = "31"
	green   ink = "32"
	boldRed ink = "1;31"
	yellow  ink = "1;33"
	cyan    ink = "1;36"
)

type span struct {
	ink  ink
	text string
}

// printer collects lines of text. All text passes through line, so none can skip Printable.
type printer struct {
	Style
	out strings.Builder
	// continues is set when something was printed before out.
	continues bool
}

func (p *printer) line(spans ...span) {
	for _, s := range spans {
		text := Printable(s.text)
		if p.Colour && s.ink != plain && text != "" {
			text = "\x1b[" + string(s.ink) + "m" + text + "\x1b[0m"
		}
		p.out.WriteString(text)
	}
	p.out.WriteByte('\n')
}

func (p *printer) text(text string) { p.line(span{plain, text}) }

// gap separates what follows from what went before, if anything did.
func (p *printer) gap() {
	if p.out.Len() > 0 || p.continues {
		p.line()
	}
}

// table prints rows in aligned columns. The last cell of a row may be as long as it likes.
func (p *printer) table(rows [][]span) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			widths[i] = max(widths[i], width(cell.text))
		}
	}
	for _, row := range rows {
		var spans []span
		for i, cell := range row[:len(row)-1] {
			spans = append(spans, cell, span{plain, spaces(widths[i] - width(cell.text) + 2)})
		}
		p.line(append(spans, row[len(row)-1])...)
	}
}
