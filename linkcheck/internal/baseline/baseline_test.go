package baseline

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"linkgraph/linkcheck/finding"
)

// Every later release must still read this text.
const version1 = `{
  "version": 1,
  "findings": [
    {
      "rule": "a",
      "phase": "link",
      "targets": [
        "app",
        "tool"
      ],
      "libraries": [
        "libz.so"
      ],
      "symbols": [
        "f",
        "g"
      ]
    },
    {
      "rule": "b",
      "phase": "load",
      "files": [
        "bin/app"
      ],
      "items": [
        "-lx"
      ]
    }
  ]
}
`

func known() []finding.Finding {
	return []finding.Finding{
		{Rule: "b", Phase: finding.Load, Files: []string{"bin/app"}, Excerpt: &finding.Excerpt{Text: "-lx -ly", End: 3}},
		{Rule: "a", Phase: finding.Link, Targets: []string{"tool", "app"}, Symbols: []string{"g", "f"}, Libraries: []string{"/opt/libz.so"}, Files: []string{"a.c"}},
	}
}

func save(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "known.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEncodingIsSorted(t *testing.T) {
	if text, err := Of(slices.Concat(known(), known())).Encode(); text != version1 {
		t.Errorf("%v, text:\n%s", err, text)
	}
}

func TestWhatIsNew(t *testing.T) {
	b, err := Read(t.Context(), save(t, "\ufeff"+strings.ReplaceAll(version1, "\n", "\r\n")))
	if err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct {
		change func(shipped, built *finding.Finding)
		new    int
		note   string
	}{
		"moved":          {func(_, f *finding.Finding) { f.Location, f.Files = &finding.Location{File: "x", Line: 9}, nil }, 0, ""},
		"shrunk":         {func(_, f *finding.Finding) { f.Targets, f.Symbols = f.Targets[:1], f.Symbols[:1] }, 0, ""},
		"another prefix": {func(_, f *finding.Finding) { f.Libraries[0] = "/usr/lib/libz.so" }, 0, ""},
		"new symbol":     {func(_, f *finding.Finding) { f.Symbols[0] = "_Z1hv" }, 1, "Not in the baseline: h()"},
		"new target":     {func(_, f *finding.Finding) { f.Targets[0] = "test" }, 1, "Not in the baseline: test"},
		"new phase":      {func(_, f *finding.Finding) { f.Phase = finding.Load }, 1, ""},
		"new file":       {func(f, _ *finding.Finding) { f.Files[0] = "bin/tool" }, 1, ""},
		"new item":       {func(f, _ *finding.Finding) { f.Excerpt.Start, f.Excerpt.End = 4, 7 }, 1, "Not in the baseline: -ly"},
	} {
		findings := known()
		test.change(&findings[0], &findings[1])
		if got := b.New(findings); len(got) != test.new || test.new > 0 && strings.Join(got[0].Notes, "") != test.note {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestDamageIsAnErrorThatNamesTheFile(t *testing.T) {
	for _, text := range []string{
		"", "null", "{}", "[]", version1[:80], version1 + "}", `{"version": 1}`, `{"version": 1, "findings": [{}]}`, `{"version": 2, "findings": []}`,
	} {
		path := save(t, text)
		if _, err := Read(t.Context(), path); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestCancellingEndsTheWaitForAWriter(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := Read(ctx, path); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestFindingsThatMergeAreStillKnown(t *testing.T) {
	lacking := func(targets, symbols string) finding.Finding {
		return finding.Finding{Rule: "a", Phase: finding.Link, Targets: strings.Fields(targets), Symbols: strings.Fields(symbols)}
	}
	b := Of([]finding.Finding{lacking("app", "f"), lacking("tool", "g")})
	if news := b.New([]finding.Finding{lacking("app tool", "f g")}); len(news) > 0 {
		t.Errorf("new: %v", news)
	}
	if news := b.New([]finding.Finding{lacking("app", "f g"), lacking("app tool", "f g h")}); len(news) != 2 {
		t.Errorf("new: %v", news)
	}
}
