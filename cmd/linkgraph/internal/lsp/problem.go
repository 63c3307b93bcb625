package lsp

import (
	"path/filepath"
	"strings"

	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/linkcheck/finding"
)

// problem is a diagnostic and its fixes, not yet in terms of the editor's buffers.
type problem struct {
	at place
	// firstLine, counted from 0, is where the command starts. Fixes are offered from there on.
	firstLine     int
	level         level
	code, message string
	related       []relatedPlace
	repairs       []repair
}

type relatedPlace struct {
	at      place
	message string
}

// repair is a fix with the text that its offsets refer to.
type repair struct {
	title    string
	verified bool
	files    []fileEdits
}

type fileEdits struct {
	source
	edits []finding.Edit
}

var levels = map[finding.Severity]level{finding.Error: levelError, finding.Warning: levelWarning, finding.Note: levelInfo}

// projectProblem is for what no one line is to blame for.
func (s sources) projectProblem(sourceDir string, severity level, code, message string) problem {
	return problem{at: s.at(filepath.Join(sourceDir, "CMakeLists.txt")).line(1), level: severity, code: code, message: message}
}

func (s sources) problems(sourceDir string, findings []finding.Finding) []problem {
	var problems []problem
	for i := range findings {
		p := s.problem(sourceDir, &findings[i])
		problems = append(problems, p)
		// Whoever edits a source does not have the listfile open, so the problem is shown there too.
		for _, related := range p.related {
			if !s.hasListfile(related.at.file) {
				inSource := p
				inSource.at, inSource.firstLine = related.at, positionAt(related.at.text, related.at.start).Line
				inSource.related = append([]relatedPlace{{p.at, "the cause in CMake"}}, keep(p.related, func(r relatedPlace) bool { return r != related })...)
				problems = append(problems, inSource)
			}
		}
	}
	return problems
}

func (s sources) problem(sourceDir string, f *finding.Finding) problem {
	p := s.projectProblem(sourceDir, levels[f.Severity], f.Rule, describe(f))
	if f.Location != nil && f.Location.File != "" {
		p.at = s.at(absolute(sourceDir, f.Location.File)).line(f.Location.Line)
		p.firstLine = max(f.Location.Line-1, 0)
		if e := f.Excerpt; e != nil {
			line := visibleLine(p.at.text, e.Line-1)
			p.at.span = span{min(line.start+e.Start, line.end), min(line.start+e.End, line.end)}
		}
	}
	for _, related := range f.Related {
		if at := related.Location; at.File != "" {
			p.related = append(p.related, relatedPlace{s.at(absolute(sourceDir, at.File)).line(at.Line), report.Printable(related.Message)})
		}
	}
	for _, fix := range f.Fixes {
		if r, ok := s.repair(sourceDir, fix); ok {
			p.repairs = append(p.repairs, r)
		}
	}
	return p
}

// describe includes the fixes that are a person's job, since no code action will show them.
func describe(f *finding.Finding) string {
	lines := append([]string{f.Message}, f.Notes...)
	for _, fix := range f.Fixes {
		if len(fix.Edits) > 0 {
			continue
		}
		lines = append(lines, "fix: "+fix.Title)
		for _, line := range fix.Lines {
			if line.Added {
				lines = append(lines, "  "+strings.TrimSpace(line.Text))
			}
		}
	}
	for i := range lines {
		lines[i] = report.Printable(lines[i])
	}
	return strings.Join(lines, "\n")
}

// repair fails unless each file reads the same after the analysis as before it. Only then is it
// known which text the offsets refer to.
func (s sources) repair(sourceDir string, fix finding.Fix) (repair, bool) {
	r := repair{title: report.Printable(fix.Title), verified: fix.Verified}
	indexes := map[realPath]int{}
	for _, edit := range fix.Edits {
		analysed, known := s[absolute(sourceDir, edit.File)]
		at, seen := indexes[analysed.file]
		if !seen {
			if !known || !analysed.onDisk() {
				return repair{}, false
			}
			at = len(r.files)
			indexes[analysed.file], r.files = at, append(r.files, fileEdits{source: analysed})
		}
		r.files[at].edits = append(r.files[at].edits, edit)
	}
	return r, len(r.files) > 0
}
