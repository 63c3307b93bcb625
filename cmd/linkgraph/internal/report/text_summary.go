package report

import (
	"fmt"
	"strings"

	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

// summary is the last line. It counts a failure only as far as a finding above it shows one.
func (r *Result) summary() string {
	text := summary(r.Findings, shownVerdicts(r.Findings, r.Targets))
	if r.Audit != nil {
		text = r.Audit.summary(r.Findings)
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

func shownVerdicts(findings []finding.Finding, targets []linkcheck.Verdict) []linkcheck.Verdict {
	type claim struct {
		target   string
		phase    finding.Phase
		severity finding.Severity
	}
	claims := map[claim]bool{}
	for _, found := range findings {
		for _, target := range found.Targets {
			claims[claim{target, found.Phase, found.Severity}] = true
		}
	}
	shown := func(target string, phase finding.Phase, outcome linkcheck.Outcome) linkcheck.Outcome {
		switch {
		case outcome != linkcheck.Fails && outcome != linkcheck.MayFail, claims[claim{target, phase, finding.Error}]:
			return outcome
		case claims[claim{target, phase, finding.Warning}]:
			return linkcheck.MayFail
		}
		return linkcheck.NotRelevant
	}
	verdicts := make([]linkcheck.Verdict, len(targets))
	for i, v := range targets {
		v.Link, v.Load = shown(v.Name, finding.Link, v.Link), shown(v.Name, finding.Load, v.Load)
		verdicts[i] = v
	}
	return verdicts
}

// summary counts findings and failures. A lack of findings must not read as a clean bill for targets that
// could not be judged in full, so it counts those too.
func summary(findings []finding.Finding, targets []linkcheck.Verdict) string {
	if len(targets) == 0 {
		return countFindings(findings) + "; there was no program or shared library to check."
	}
	text := countFindings(findings) + " in " + count(len(targets), "target", "targets")
	if failures := countFailures(targets); failures != "" {
		text += ": " + failures
	}
	return strings.Join(append([]string{text}, doubts(targets)...), "; ") + "."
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
		counts[failure(v)]++
	}
	var parts []string
	for _, kind := range []string{wontLink, wontStart, mayNotLink, mayNotStart} {
		if n := counts[kind]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, kind))
		}
	}
	return strings.Join(parts, ", ")
}

func doubts(targets []linkcheck.Verdict) []string {
	var uncompiled, link, load int
	for _, v := range targets {
		switch {
		case v.Stage == linkcheck.Configured:
			uncompiled++
		case v.Link == linkcheck.Unknown:
			link++
		case v.Load == linkcheck.Unknown:
			load++
		}
	}
	var parts []string
	if uncompiled > 0 {
		parts = append(parts, count(uncompiled, "is", "are")+" not compiled yet, so not every symbol was checked")
	}
	if link > 0 {
		parts = append(parts, "whether "+count(link, "links", "link")+" is unknown")
	}
	if load > 0 {
		parts = append(parts, "whether "+count(load, "starts", "start")+" is unknown")
	}
	return parts
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
