package report

import (
	"fmt"
	"strings"

	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

// summary is the last line.
func (r *Result) summary() string {
	text := summary(&r.Report)
	if r.Audit != nil {
		text = r.Audit.summary(r.Findings)
	}
	if r.Installed != nil {
		text = packageSummary(r.Installed, &r.Report)
	}
	if r.Matrix != nil {
		text = matrixSummary(r.Matrix, r.Findings)
	}
	var hidden []string
	if r.Ignored > 0 {
		hidden = append(hidden, fmt.Sprintf("%d ignored", r.Ignored))
	}
	if r.Baselined > 0 {
		hidden = append(hidden, fmt.Sprintf("%d in the baseline", r.Baselined))
	}
	if len(hidden) > 0 {
		text += " Not shown: " + strings.Join(hidden, ", ") + "."
	}
	return text
}

// summary counts findings and failures, and what was not judged, for which a lack of findings must not vouch.
func summary(r *linkcheck.Report) string {
	text := countFindings(r.Findings) + " in " + count(len(r.Targets), "target", "targets")
	if len(r.Targets) == 0 {
		text = countFindings(r.Findings) + "; there was no program or shared library to check"
	}
	if failures := countFailures(r.Targets); failures != "" {
		text += ": " + failures
	}
	if n := len(failing(r.Consumers)); n > 0 {
		text += "; " + count(n, "consumer of the package fails", "consumers of the package fail")
	}
	return strings.Join(append([]string{text}, briefly(r.NotJudged)...), "; ") + "."
}

func countFindings(findings []finding.Finding) string {
	if len(findings) == 0 {
		return "No findings"
	}
	counts := map[finding.Severity]int{}
	for _, f := range findings {
		counts[f.Severity]++
	}
	var parts []string
	for _, severity := range []finding.Severity{finding.Error, finding.Warning, finding.Note} {
		if n := counts[severity]; n > 0 {
			parts = append(parts, count(n, string(severity), string(severity)+"s"))
		}
	}
	return strings.Join(parts, ", ")
}

// The ways in which a target fails, worst first.
const (
	wontLink    = "will not link"
	wontStart   = "will not start"
	mayNotLink  = "may not link"
	mayNotStart = "may not start"
)

// failure is empty for a target with no known or likely failure.
func failure(v linkcheck.Verdict) string {
	switch {
	case v.Link == linkcheck.Fails:
		return wontLink
	case v.Load == linkcheck.Fails:
		return wontStart
	case v.Link == linkcheck.MayFail:
		return mayNotLink
	case v.Load == linkcheck.MayFail:
		return mayNotStart
	}
	return ""
}

func countFailures(targets []linkcheck.Verdict) string {
	counts := map[string]int{}
	for _, v := range targets {
		if !v.Hidden {
			counts[failure(v)]++
		}
	}
	var parts []string
	for _, kind := range []string{wontLink, wontStart, mayNotLink, mayNotStart} {
		if n := counts[kind]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, kind))
		}
	}
	return strings.Join(parts, ", ")
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
