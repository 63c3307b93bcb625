package report

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

// expect drops the newline that opens a raw string.
func expect(t *testing.T, got, want string) {
	t.Helper()
	if want = strings.TrimPrefix(want, "\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func render(t *testing.T, r *Result, style Style) string {
	t.Helper()
	var out strings.Builder
	if err := r.WriteText(&out, style); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func sample() *Result {
	return &Result{Report: linkcheck.Report{
		Targets: []linkcheck.Verdict{{Name: "server", Stage: linkcheck.Compiled, Link: linkcheck.Fails}},
		Findings: []finding.Finding{{
			Rule: "some-rule", Severity: finding.Error, Phase: finding.Link, Message: "server will not link",
			Targets:  []string{"server"},
			Symbols:  []string{"_Z8log_openi"},
			Location: &finding.Location{File: "net/CMakeLists.txt", Line: 9, Column: 1},
			Excerpt:  &finding.Excerpt{Line: 9, Text: "link(net PRIVATE log)", Start: 9, End: 16, Label: "stops here"},
			Notes:    []string{"server -> net -> log"},
			Searched: []string{"/lib", "/usr/lib"},
			Related:  []finding.Related{{Message: "called from here", Location: finding.Location{File: "CMakeLists.txt", Line: 3}}},
			Fixes: []finding.Fix{
				{Title: "pass log on", Verified: true, Lines: []finding.PatchLine{
					{File: "net/CMakeLists.txt", Line: 10, Added: true, Text: "link(net INTERFACE log)"},
				}},
				{Title: "link log directly", Lines: []finding.PatchLine{
					{File: "CMakeLists.txt", Line: 4, Text: "link(server net)"},
					{File: "CMakeLists.txt", Line: 4, Added: true, Text: "link(server net log)"},
				}},
			},
		}},
	}}
}

func TestFinding(t *testing.T) {
	expect(t, render(t, sample(), Style{}), `
net/CMakeLists.txt:9:1: error: server will not link [some-rule]
   9 | link(net PRIVATE log)
     |          ^^^^^^^ stops here
  server -> net -> log
  CMakeLists.txt:3: called from here
  fix (verified): pass log on
  10 + link(net INTERFACE log)
  (-v shows 1 other fix)

1 error in 1 target: 1 will not link.
`)
}

func TestVerboseFinding(t *testing.T) {
	_, details, _ := strings.Cut(render(t, sample(), Style{Verbose: true}), "called from here\n")
	expect(t, details, `
  symbols:
    log_open(int)
  searched, in order:
    1. /lib
    2. /usr/lib
  fix (verified): pass log on
  10 + link(net INTERFACE log)
  or: link log directly
  in CMakeLists.txt:
   4 - link(server net)
   4 + link(server net log)

1 error in 1 target: 1 will not link.
`)
}

func TestFindingWithoutPlace(t *testing.T) {
	p := &printer{}
	p.finding(&finding.Finding{Rule: "r", Severity: finding.Note, Message: "m"})
	expect(t, p.out.String(), "note: m [r]\n")
}

func TestColourAddsNothingElse(t *testing.T) {
	coloured := render(t, sample(), Style{Colour: true})
	stripped := regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(coloured, "")
	if stripped == coloured {
		t.Error("no colour")
	}
	expect(t, stripped, render(t, sample(), Style{}))
}

func TestCaretsLineUp(t *testing.T) {
	for _, test := range []struct{ name, before, marked, line, carets string }{
		{"tabs", "\ta\t", "X", "    a   X", "        ^"},
		{"wide", "日本 ", "語", "日本 語", "     ^^"},
		{"combining", "e\u0301 ", "ü", "e\u0301 ü", "  ^"},
		{"control", "\x1b ", "\xff", `\x1b \xff`, "     ^^^^"},
		{"carriage return", "a", "b\r", "ab", " ^"},
	} {
		t.Run(test.name, func(t *testing.T) {
			text, p := test.before+test.marked, &printer{}
			p.excerpt(&finding.Excerpt{Line: 1, Text: text, Start: len(test.before), End: len(text)}, 1, plain)
			expect(t, p.out.String(), "  1 | "+test.line+"\n    | "+test.carets+"\n")
		})
	}
}

func TestExcerptOutOfRange(t *testing.T) {
	p := &printer{}
	p.excerpt(&finding.Excerpt{Line: 1, Text: "ab", Start: 7, End: -1, Label: "here"}, 1, plain)
	expect(t, p.out.String(), "  1 | ab\n    |   ^ here\n")
}

func TestSummary(t *testing.T) {
	const ok = linkcheck.Passes
	type verdicts = []linkcheck.Verdict
	mixed := []finding.Finding{{Severity: finding.Warning}, {Severity: finding.Error}, {Severity: finding.Warning}}
	omit := func(kind linkcheck.OmissionKind, reason string, targets ...string) linkcheck.Omission {
		return linkcheck.Omission{Kind: kind, Targets: targets, Reason: reason}
	}
	for want, report := range map[string]linkcheck.Report{
		"No findings; there was no program or shared library to check.": {},
		"No findings in 1 target.":                                      {Targets: verdicts{{Link: ok, Load: ok}}},
		"No findings in 1 target. Not shown: 1 ignored.":                {Targets: verdicts{{Link: linkcheck.Fails, Hidden: true}}, Ignored: 1},
		"No findings in 1 target; 1 is not compiled yet, so not every symbol was checked.": {
			Targets: verdicts{{}}, NotJudged: []linkcheck.Omission{omit(linkcheck.OmittedLink, linkcheck.NotCompiled, "a")},
		},
		"No findings in 2 targets; whether 1 links is unknown (x); whether 1 starts is unknown (y).": {
			Targets: verdicts{{}, {}}, NotJudged: []linkcheck.Omission{omit(linkcheck.OmittedLink, "x", "a"), omit(linkcheck.OmittedLoad, "y", "b")},
		},
		"No findings; there was no program or shared library to check; 1 other tree was left out: zlib (x).": {
			NotJudged: []linkcheck.Omission{omit(linkcheck.OmittedTree, "x", "zlib")},
		},
		"1 error, 2 warnings in 3 targets: 1 will not start, 1 may not link, 1 may not start.": {
			Findings: mixed, Targets: verdicts{{Link: linkcheck.MayFail}, {Link: ok, Load: linkcheck.Fails}, {Link: ok, Load: linkcheck.MayFail}},
		},
	} {
		expect(t, (&Result{Report: report}).summary(), want)
	}
}

func TestManyReasonsStayBriefUnlessVerbose(t *testing.T) {
	result := &Result{Report: linkcheck.Report{Targets: make([]linkcheck.Verdict, 101)}}
	for i := range 100 {
		result.NotJudged = append(result.NotJudged, linkcheck.Omission{Kind: linkcheck.OmittedLink, Targets: []string{fmt.Sprint("t", i)}, Reason: fmt.Sprint(i, ".c changed")})
	}
	result.NotJudged[70].Targets = []string{"t70", "other"}
	expect(t, render(t, result, Style{}),
		"No findings in 101 targets; whether 101 link is unknown (70.c changed; 0.c changed; 98 more reasons, which `check -v` lists).\n")
	verbose := render(t, result, Style{Verbose: true})
	if strings.Count(verbose, "not judged: ") != 100 || !strings.Contains(verbose, "not judged: the link of t70, other (70.c changed)\n") {
		t.Errorf("got %s", verbose)
	}
}

func TestLinkerTable(t *testing.T) {
	own := []linkcheck.Verdict{{Name: "日本語版", Linker: "bfd", Link: linkcheck.Fails}, {Name: "b", Link: linkcheck.Unknown}}
	p := &printer{}
	p.linkers(own, []linkcheck.LinkerVerdicts{
		{Linker: "bfd", Targets: own},
		{Linker: "lld", Targets: []linkcheck.Verdict{{Name: "b", Link: linkcheck.Passes, Load: linkcheck.Unknown}, {Name: "日本語版", Link: linkcheck.Passes}}},
	})
	expect(t, p.out.String(), `
target    bfd              lld
日本語版  will not link *  ok
b         unknown          links
* the target's own linker, which the findings and the exit code are for
`)
}

func TestModulesListEverySymbolInTrouble(t *testing.T) {
	symbols := []string{"_Z1fv", "a", "b", "c", "d"}
	modules := []linkcheck.Module{{Name: "libgpu.so", Providers: []linkcheck.Provider{
		{Name: "libc.so.6", Status: linkcheck.OnLine, Symbols: symbols},
		{Name: "libcuda.so.1", Target: "driver", Status: linkcheck.NotFound, Symbols: symbols},
		{Status: linkcheck.Missing, Symbols: []string{strings.Repeat("x", 92), "y"}},
	}}}
	p := &printer{}
	p.modules(modules)
	expect(t, p.out.String(), `
Undefined symbols, by provider
  libgpu.so
    libc.so.6: 5 symbols
      f(), a, b, and 2 more
    libcuda.so.1 (driver): 5 symbols, but the linker will not find this file
      f(), a, b, c, d
    no provider: 2 symbols, missing
      `+strings.Repeat("x", 92)+`,
      y
`)
	p = &printer{Style: Style{Verbose: true}}
	if p.modules(modules); strings.Contains(p.out.String(), "more") {
		t.Errorf("-v hides symbols:\n%s", p.out.String())
	}
}
