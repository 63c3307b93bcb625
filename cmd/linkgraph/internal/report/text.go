package report

import (
	"io"
	"math"
)

// WriteText prints the result for a person. The findings come late, where the eye is when output ends.
func (r *Result) WriteText(w io.Writer, style Style) error {
	p := &printer{Style: style}
	if r.Matrix != nil && len(r.Matrix.Configurations) > 0 {
		p.continues = true
	}
	if r.Audit != nil {
		p.audit(r.Audit)
	}
	if r.Installed != nil {
		p.consumers(r.Installed, r.Consumers)
	}
	for i := range r.Findings {
		p.gap()
		p.finding(&r.Findings[i])
	}
	if r.Subject != nil {
		p.subject(r.Subject, r.Findings)
	}
	p.linkers(r.Targets, r.Linkers)
	p.gap()
	if r.Audit != nil {
		p.baselines(r.Audit.Baselines)
		if style.Verbose {
			p.trusted(r.Audit.Trusted)
		}
	}
	if style.Verbose {
		for _, omission := range r.NotJudged {
			p.text(NotJudged(omission, math.MaxInt))
		}
	}
	p.line(span{bold, r.summary()})
	_, err := io.WriteString(w, p.out.String())
	return err
}
