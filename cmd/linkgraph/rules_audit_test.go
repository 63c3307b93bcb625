package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"linkgraph/linkcheck/finding"
)

// auditPrefix starts the name of each script for a rule of audit.
const auditPrefix = "audit-"

func auditFindings(ts *testscript.TestScript, args []string) (findings []finding.Finding, code string) {
	exit := ts.Exec("linkgraph", slices.Concat([]string{"audit", "--format", "json"}, args)...)
	var document struct{ Findings []finding.Finding }
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &document))
	code = "0"
	if slices.ContainsFunc(document.Findings, func(found finding.Finding) bool { return found.Severity == finding.Error }) {
		code = "1"
	}
	expectExit(ts, code, exit)
	return document.Findings, code
}

// audits ARG... -- 'SEVERITY RULE [LIBRARY,...]'... requires exactly these findings, and leaves their
// text in stdout.
func audits(ts *testscript.TestScript, _ bool, words []string) {
	at := slices.Index(words, "--")
	args, want := words[:at], words[at+1:]
	findings, code := auditFindings(ts, args)
	var got []string
	for _, found := range findings {
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s %s", found.Severity, found.Rule, strings.Join(found.Libraries, ","))))
	}
	exits(ts, false, slices.Concat([]string{code, "linkgraph", "audit"}, args))
	if !slices.Equal(got, want) {
		ts.Fatalf("found %q, want %q", got, want)
	}
}

// mends ARG... has a shell run the command in the first fix of each finding.
func mends(ts *testscript.TestScript, _ bool, args []string) {
	findings, _ := auditFindings(ts, args)
	for _, found := range findings {
		if len(found.Fixes) == 0 {
			ts.Fatalf("no fix for %s", found.Message)
		}
		_, command, _ := strings.Cut(found.Fixes[0].Title, ": ")
		ts.Check(ts.Exec("sh", "-ec", command))
	}
}
