package report

import (
	"fmt"
	"io"
	"strings"

	"linkgraph/linkcheck/finding"
)

var githubCommand = map[finding.Severity]string{finding.Error: "error", finding.Warning: "warning", finding.Note: "notice"}

// WriteGitHub prints one workflow command for each finding, which GitHub Actions shows on its line.
func (r *Result) WriteGitHub(w io.Writer) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	files := newSources(r.SourceDir)
	p := &printer{}
	for i := range r.Findings {
		found := &r.Findings[i]
		var properties []string
		if at := found.Location; at != nil {
			properties = append(properties, "file="+property.Replace(files.path(at.File)))
			if at.Line > 0 {
				properties = append(properties, fmt.Sprint("line=", at.Line))
			}
			if at.Line > 0 && at.Column > 0 {
				properties = append(properties, fmt.Sprint("col=", files.column(*at)))
			}
		}
		properties = append(properties, "title="+property.Replace("linkgraph: "+found.Rule))
		p.text("::" + githubCommand[found.Severity] + " " + strings.Join(properties, ",") + "::" + data.Replace(annotation(found, files)))
	}
	if r.Matrix != nil {
		for _, omission := range r.NotJudged {
			p.text("::notice title=linkgraph::" + data.Replace(NotJudged(omission, 5)))
		}
	} else if len(r.NotJudged) > 0 {
		p.text("::notice title=linkgraph::" + data.Replace(NotJudgedBriefly(r.NotJudged)))
	}
	p.text(r.summary())
	_, err := io.WriteString(w, p.out.String())
	return err
}

// annotation has to hold the whole finding, since a workflow command has no other parts.
func annotation(found *finding.Finding, files *sources) string {
	lines := append([]string{found.Message}, found.Notes...)
	for _, related := range found.Related {
		at := finding.Location{File: files.path(related.Location.File), Line: related.Location.Line}
		lines = append(lines, place(at)+": "+related.Message)
	}
	if len(found.Fixes) > 0 {
		lines = append(lines, "fix: "+found.Fixes[0].Title)
		for _, line := range found.Fixes[0].Lines {
			sign := "- "
			if line.Added {
				sign = "+ "
			}
			lines = append(lines, sign+sourceText(strings.TrimRight(line.Text, "\r\n")))
		}
	}
	return strings.Join(lines, "\n")
}
