package report

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/linkcheck"
)

// mostConsumers is how many are listed before those that pass are left to the summary.
const mostConsumers = 12

var consumerInk = map[linkcheck.Outcome]ink{linkcheck.Passes: green, linkcheck.Fails: boldRed, linkcheck.Unknown: yellow}

func (p *printer) consumers(installed *linkcheck.Installed, consumers []linkcheck.Consumer) {
	if p.Verbose {
		for _, binary := range installed.Binaries {
			p.line(span{plain, binary.Path}, span{faint, binaryDetail(binary)})
		}
		p.gap()
	} else if len(consumers) > mostConsumers {
		consumers = slices.DeleteFunc(slices.Clone(consumers), func(c linkcheck.Consumer) bool { return c.Verdict != linkcheck.Fails })
	}
	for i, c := range consumers {
		if i == mostConsumers && !p.Verbose {
			p.text(fmt.Sprintf("%d more fail (-v lists them)", len(consumers)-i))
			break
		}
		detail := ""
		if c.Hidden {
			detail = "  [ignored]"
		} else if c.Reason != "" {
			detail = "  (" + c.Reason + ")"
		}
		p.line(span{consumerInk[c.Verdict], fmt.Sprintf("%-9s", c.Verdict)}, span{faint, fmt.Sprintf("%-12s", c.Kind)}, span{plain, c.Name}, span{faint, detail})
	}
}

func binaryDetail(binary linkcheck.Binary) string {
	switch {
	case binary.Link != "":
		return " -> " + binary.Link
	case len(binary.RunPath) > 0:
		return "  (run path " + strings.Join(binary.RunPath, ":") + ")"
	}
	return ""
}

func failing(consumers []linkcheck.Consumer) (names []string) {
	for _, c := range consumers {
		if c.Verdict == linkcheck.Fails && !c.Hidden {
			names = append(names, c.Name)
		}
	}
	return names
}

func packageSummary(installed *linkcheck.Installed, r *linkcheck.Report) string {
	text := countFindings(r.Findings) + " in " + count(len(r.Consumers), "consumer", "consumers")
	switch n := len(failing(r.Consumers)); {
	case installed.FileCount == 0:
		return strings.Join(append([]string{"Nothing is installed"}, briefly(r.NotJudged)...), "; ") + "."
	case len(r.Consumers) == 0:
		text = countFindings(r.Findings) + "; there was no exported target, .pc file or program among " + count(installed.FileCount, "file", "files")
	case n > 0:
		text += ": " + count(n, "fails", "fail")
	}
	assumed := "which the loader does not search by itself"
	if installed.SearchedByLoader {
		assumed = "which the loader searches once ldconfig has run"
	}
	return strings.Join(append([]string{text}, briefly(r.NotJudged)...), "; ") + ". The prefix is " + installed.Prefix + ", " + assumed + "."
}
