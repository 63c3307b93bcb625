package linkcheck

import (
	"slices"

	"linkgraph/linkcheck/finding"
)

// Fails reports whether a finding is at a level or above, as --fail-on asks.
func (r *Report) Fails(level finding.Severity) bool {
	return slices.ContainsFunc(r.Findings, func(found finding.Finding) bool { return reaches(found.Severity, level) })
}

func reaches(severity, level finding.Severity) bool {
	return severity == finding.Error || severity == level || level == finding.Note
}

// Blocks reports whether one of the Checker's reports should stop a commit: it has an error, or a link
// failure that uncompiled sources predict and whose rule the settings have not lowered.
func (c *Checker) Blocks(report *Report) bool {
	return slices.ContainsFunc(report.Findings, func(found finding.Finding) bool { return c.project.settings.Blocks(&found) })
}

// applySettings sets the levels of a report's findings, and hides those that are ignored. read gives
// the listfiles that their locations, which start at sourceDir, refer to.
func (p Project) applySettings(report *Report, sourceDir string, read func(path string) (string, error)) {
	report.Ignored += report.keepOnly(p.settings.Apply(report.Findings, sourceDir, read))
}

// keepOnly replaces the findings with a part of them, and returns how many went.
func (r *Report) keepOnly(kept []finding.Finding) (hidden int) {
	before, after := brokenTargets(r.Findings), brokenTargets(kept)
	hidden, r.Findings = len(r.Findings)-len(kept), kept
	for i := range r.Targets {
		if v := &r.Targets[i]; before[v.Name] && !after[v.Name] {
			v.Hidden = true
		}
	}
	for i := range r.Consumers {
		if c := &r.Consumers[i]; c.Verdict == Fails && before[c.Name] && !after[c.Name] {
			c.Hidden = true
		}
	}
	return hidden
}

func brokenTargets(findings []finding.Finding) map[string]bool {
	names := map[string]bool{}
	for _, found := range findings {
		for _, name := range found.Targets {
			names[name] = names[name] || found.Severity != finding.Note
		}
	}
	return names
}
