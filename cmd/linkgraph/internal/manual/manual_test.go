package manual

import (
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
)

func TestPages(t *testing.T) {
	run := func(*cobra.Command, []string) {}
	root := &cobra.Command{Use: "tool", Short: "Do things"}
	check := &cobra.Command{Use: "check FILE", Short: "Check it", Long: ".rc is read.\n\n.env too", Example: "  tool check 'a\\b'\n  tool check -B x", Run: run}
	check.Flags().StringP("build-dir", "B", "out", "the `DIR` to read")
	root.AddCommand(check, &cobra.Command{Use: "secret", Hidden: true, Run: run})

	pages := Pages(root, time.Unix(0, 0))
	if len(pages) != 2 {
		t.Errorf("got %d pages, want 2", len(pages))
	}
	for file, parts := range map[string][]string{
		"tool.1": {".TH TOOL 1 1970-01-01 tool", `tool \- Do things`, `.BR tool\-check (1)`},
		"tool-check.1": {
			"tool check FILE [flags]",
			`\&.rc is read.`, ".PP", `\&.env too`,
			`\fB\-B\fR, \fB\-\-build\-dir\fR \fIDIR\fR`, "the DIR to read (default: out)",
			`tool check \(aqa\eb\(aq`, `tool check \-B x`,
			".BR tool (1)",
		},
	} {
		for _, line := range parts {
			if !strings.Contains("\n"+pages[file], "\n"+line+"\n") {
				t.Errorf("%s lacks the line %q:\n%s", file, line, pages[file])
			}
		}
	}
}
