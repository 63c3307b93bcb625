package report

import (
	"fmt"
	"strconv"
	"strings"

	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

var severityInk = map[finding.Severity]ink{finding.Error: boldRed, finding.Warning: yellow, finding.Note: cyan}

func (p *printer) finding(f *finding.Finding) {
	where := ""
	if f.Location != nil {
		where = place(*f.Location) + ": "
	}
	p.line(span{bold, where}, span{severityInk[f.Severity], string(f.Severity) + ":"},
		span{bold, " " + f.Message}, span{faint, " [" + f.Rule + "]"})
	gutter := gutterWidth(f)
	if f.Excerpt != nil {
		p.excerpt(f.Excerpt, gutter, severityInk[f.Severity])
	}
	for _, note := range f.Notes {
		if p.Verbose {
			note = strings.Replace(note, " (-v lists them)", "", 1)
		}
		p.text("  " + note)
	}
	for _, related := range f.Related {
		p.line(span{plain, "  "}, span{faint, place(related.Location) + ":"}, span{plain, " " + related.Message})
	}
	if p.Verbose {
		p.details(f)
	}
	p.fixes(f, gutter)
}

// gutterWidth fits every line number of a finding, so that a patch lines up with the excerpt.
func gutterWidth(f *finding.Finding) int {
	last := 0
	if f.Excerpt != nil {
		last = f.Excerpt.Line
	}
	for _, fix := range f.Fixes {
		for _, line := range fix.Lines {
			last = max(last, line.Line)
		}
	}
	return len(strconv.Itoa(last))
}

func (p *printer) excerpt(e *finding.Excerpt, gutter int, mark ink) {
	text := strings.TrimRight(e.Text, "\r\n")
	p.line(span{faint, fmt.Sprintf("  %*d | ", gutter, e.Line)}, span{plain, sourceText(text)})
	start := min(max(e.Start, 0), len(text))
	end := min(max(e.End, start), len(text))
	if start == end && e.Label == "" {
		return
	}
	left, right := width(sourceText(text[:start])), width(sourceText(text[:end]))
	carets := strings.Repeat("^", max(right-left, 1))
	p.line(span{faint, "  " + spaces(gutter) + " | "}, span{plain, spaces(left)}, span{mark, strings.TrimSpace(carets + " " + e.Label)})
}

func (p *printer) details(f *finding.Finding) {
	// A headline names only the first few targets.
	if len(f.Targets) > 1 {
		p.text("  targets: " + strings.Join(f.Targets, ", "))
	}
	if len(f.Configurations) > 1 {
		p.text("  configurations: " + strings.Join(f.Configurations, ", "))
	}
	if len(f.Targets) == 0 && len(f.Files) > 3 {
		p.text("  files: " + strings.Join(f.Files, ", "))
	}
	if len(f.Symbols) > 0 {
		p.text("  symbols:")
	}
	for _, symbol := range f.Symbols {
		p.text("    " + linkcheck.Demangle(symbol))
	}
	if len(f.Searched) > 0 {
		p.text("  searched, in order:")
	}
	for i, dir := range f.Searched {
		p.text(fmt.Sprintf("    %*d. %s", len(strconv.Itoa(len(f.Searched))), i+1, dir))
	}
}

func (p *printer) fixes(f *finding.Finding, gutter int) {
	for i, fix := range f.Fixes {
		label := "fix"
		if i > 0 {
			if !p.Verbose {
				p.line(span{faint, "  (-v shows " + count(len(f.Fixes)-1, "other fix", "other fixes") + ")"})
				return
			}
			label = "or"
		}
		if fix.Verified {
			label += " (verified)"
		}
		p.line(span{plain, "  "}, span{cyan, label + ":"}, span{plain, " " + fix.Title})
		p.patch(fix.Lines, f.Location, gutter)
	}
}

// patch names a file only when it is not the one that the reader is already looking at.
func (p *printer) patch(lines []finding.PatchLine, at *finding.Location, gutter int) {
	file := ""
	if at != nil {
		file = at.File
	}
	for _, line := range lines {
		if line.File != file && line.File != "" {
			file = line.File
			p.line(span{faint, "  in " + file + ":"})
		}
		sign, colour := "-", red
		if line.Added {
			sign, colour = "+", green
		}
		number := ""
		if line.Line > 0 {
			number = strconv.Itoa(line.Line)
		}
		text := sourceText(strings.TrimRight(line.Text, "\r\n"))
		p.line(span{faint, fmt.Sprintf("  %*s ", gutter, number)}, span{colour, sign + " " + text})
	}
}
