package report

import (
	"encoding/json"
	"strings"
	"testing"

	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

const oddName = "a\x1b[2J\r\n\x7f\u009b\u202e<é>"

func TestPrintable(t *testing.T) {
	expect(t, Printable(oddName+"\xff\ufffd"), `a\x1b[2J\x0d\x0a\x7f\u009b\u202e<é>\xff`+"\ufffd")
}

func TestNoFormatPrintsControls(t *testing.T) {
	at := finding.Location{File: oddName, Line: 1}
	verdicts := []linkcheck.Verdict{{Name: oddName}}
	result := &Result{
		Linkers: []linkcheck.LinkerVerdicts{{Linker: "bfd", Targets: verdicts}},
		Report: linkcheck.Report{Targets: verdicts, NotJudged: []linkcheck.Omission{{Targets: []string{oddName}, Reason: oddName}}, Findings: []finding.Finding{{
			Message: oddName, Location: &at, Excerpt: &finding.Excerpt{Text: oddName, Label: oddName},
			Notes: []string{oddName}, Symbols: []string{oddName}, Searched: []string{oddName},
			Related: []finding.Related{{Message: oddName, Location: at}},
			Fixes:   []finding.Fix{{Title: oddName, Lines: []finding.PatchLine{{Text: oddName}}}},
		}}},
		Subject: &Subject{
			Closure: Closure{Root: oddName, Edges: []ClosureEdge{{Edge: Edge{To: oddName, Location: &at}}}},
			Modules: []linkcheck.Module{{Name: oddName, Providers: []linkcheck.Provider{{Name: oddName, Symbols: []string{oddName}}}}},
		},
	}
	var encoded, said strings.Builder
	if err := result.WriteJSON(&encoded); err != nil {
		t.Fatal(err)
	}
	NewStatus(&said, 0).Say(oddName)
	for _, out := range []string{render(t, result, Style{Verbose: true}), encoded.String(), said.String()} {
		if strings.ContainsAny(out, "\x1b\r\x7f\u009b\u202e") || !strings.Contains(out, "<é>") {
			t.Errorf("wrongly escaped: %q", out)
		}
	}

	var decoded struct{ Findings []finding.Finding }
	if err := json.Unmarshal([]byte(encoded.String()), &decoded); err != nil {
		t.Fatal(err)
	}
	expect(t, decoded.Findings[0].Message, oddName)
}
