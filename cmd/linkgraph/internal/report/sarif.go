package report

import (
	"io"
	"math"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

// WriteSARIF prints the result as a SARIF log from this version of linkgraph.
func (r *Result) WriteSARIF(w io.Writer, version string) error {
	files := newSources(r.SourceDir)
	run := sarifRun{ColumnKind: "utf16CodeUnits", Results: []sarifResult{}, Invocations: []sarifInvocation{r.sarifInvocation()}}
	if files.root != "" {
		run.OriginalURIBaseIDs = map[string]sarifArtifact{sarifRoot: {URI: uri(strings.TrimSuffix(files.root, "/") + "/")}}
	}
	var rules []sarifRule
	for _, rule := range linkcheck.Rules() {
		rules = append(rules, sarifRule{rule.Name, sarifText{rule.Summary}, sarifText{rule.Explanation}, sarifText{rule.Explanation}})
	}
	for i := range r.Findings {
		result := files.sarifResult(&r.Findings[i])
		result.RuleIndex = slices.IndexFunc(rules, func(rule sarifRule) bool { return rule.ID == result.RuleID })
		run.Results = append(run.Results, result)
	}
	run.Tool.Driver = sarifDriver{Name: "linkgraph", Version: version, Rules: rules}
	return writeJSON(w, sarifLog{Schema: sarifSchema, Version: sarifVersion, Runs: []sarifRun{run}})
}

// sarifInvocation keeps an empty list of results from vouching for what was not judged.
func (r *Result) sarifInvocation() sarifInvocation {
	invocation := sarifInvocation{ExecutionSuccessful: true}
	for _, caveat := range r.Caveats {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{"warning", sarifText{caveat}})
	}
	for _, omission := range r.NotJudged {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{"warning", sarifText{NotJudged(omission, math.MaxInt)}})
	}
	invocation.Notifications = append(invocation.Notifications, sarifNotification{"note", sarifText{r.summary()}})
	return invocation
}

func (s *sources) sarifResult(found *finding.Finding) sarifResult {
	result := sarifResult{
		RuleID: found.Rule, Level: string(found.Severity),
		Properties: sarifProperties{string(found.Phase), list(found.Targets), list(found.Files), list(found.Libraries), list(found.Symbols), found.Configurations},
	}
	// Code scanning refuses a result with no location.
	switch {
	case found.Location != nil:
		result.Locations = []sarifLocation{s.sarifLocation(*found.Location)}
	case s.dir != "":
		result.Locations = []sarifLocation{s.sarifLocation(finding.Location{File: "CMakeLists.txt"})}
	case len(found.Files) > 0:
		result.Locations = []sarifLocation{s.sarifLocation(finding.Location{File: found.Files[0]})}
	}
	for i, related := range found.Related {
		location := s.sarifLocation(related.Location)
		location.ID, location.Message = i+1, sarifText{related.Message}
		result.RelatedLocations = append(result.RelatedLocations, location)
	}
	lines := append([]string{found.Message}, found.Notes...)
	for _, fix := range found.Fixes {
		// A SARIF fix must change a file, so advice goes in the message.
		if changes := s.sarifChanges(fix.Edits); len(changes) > 0 {
			result.Fixes = append(result.Fixes, sarifFix{sarifText{fix.Title}, changes})
		} else {
			lines = append(lines, "fix: "+fix.Title)
		}
	}
	result.Message.Text = strings.Join(lines, "\n")
	return result
}

func (s *sources) sarifLocation(at finding.Location) sarifLocation {
	physical := sarifPhysical{Artifact: s.sarifArtifact(at.File)}
	if at.Line > 0 {
		physical.Region = sarifRegion{StartLine: at.Line, StartColumn: s.column(at)}
	}
	return sarifLocation{Physical: physical}
}

// sarifChanges returns nothing if any edit no longer fits its file.
func (s *sources) sarifChanges(edits []finding.Edit) []sarifChange {
	var changes []sarifChange
	for _, edit := range edits {
		startLine, startColumn, starts := s.position(edit.File, edit.Offset)
		endLine, endColumn, ends := s.position(edit.File, edit.Offset+edit.Length)
		if !starts || !ends {
			return nil
		}
		artifact := s.sarifArtifact(edit.File)
		at := slices.IndexFunc(changes, func(change sarifChange) bool { return change.Artifact == artifact })
		if at < 0 {
			at, changes = len(changes), append(changes, sarifChange{Artifact: artifact})
		}
		deleted := sarifRegion{startLine, startColumn, endLine, endColumn}
		changes[at].Replacements = append(changes[at].Replacements, sarifReplacement{deleted, sarifText{edit.Text}})
	}
	return changes
}

func (s *sources) sarifArtifact(file string) sarifArtifact {
	path := s.path(file)
	if filepath.IsAbs(path) || s.root == "" {
		return sarifArtifact{URI: uri(path)}
	}
	return sarifArtifact{URI: uri(path), URIBaseID: sarifRoot}
}

func uri(path string) string {
	reference := url.URL{Path: path}
	if filepath.IsAbs(path) {
		reference.Scheme = "file"
	}
	return reference.String()
}
