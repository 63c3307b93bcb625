package winloader_test

import (
	"slices"
	"strings"
	"testing"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/audit"
	"linkgraph/linkcheck/internal/coff/system"
	"linkgraph/linkcheck/internal/lists"
)

// holdAudit requires Wine's verdict of audit, both for the files alone and for the whole layout. In the whole layout
// a stray copy stands in for a missing DLL, so audit may name more than Wine does.
func (l *layout) holdAudit(t *testing.T, want outcome) {
	files := []string{l.dir.Join("app/host.exe")}
	options := audit.Options{LibraryPath: []string{l.dir.Join("path1"), l.dir.Join("path2")}}
	if l.opens != startOnly {
		files, options.Host = append(files, l.dir.Join(l.plugin())), files[0]
	}
	for _, paths := range [][]string{files, {l.dir.Path}} {
		result, err := audit.Run(t.Context(), paths, options)
		if err != nil {
			t.Fatal(err)
		}
		got := verdictOn(files, result.Findings)
		if paths[0] == l.dir.Path {
			got.lacking = slices.DeleteFunc(got.lacking, func(name string) bool { return !slices.Contains(want.lacking, name) })
		}
		if got.verdict != want.verdict || !slices.Equal(got.lacking, want.lacking) {
			t.Errorf("audit of %q: %+v\nWine: %+v\n%s\n%+v", paths, got, want, strings.Join(l.story, "\n"), result.Findings)
		}
	}
}

// verdictOn goes by the first file that has an error. Only the last file's delay loads are made.
func verdictOn(files []string, findings []finding.Finding) (o outcome) {
	for _, file := range files {
		o.verdict = "runs"
		for _, f := range findings {
			switch {
			case !slices.Contains(f.Files, file):
			case f.Severity == finding.Error:
				if o.verdict = "fails"; f.Rule == "missing-library" || f.Rule == "unusable-library" {
					o.lacking = append(o.lacking, system.FileName(f.Libraries[0]))
				}
			case o.verdict == "runs":
				o.verdict = "fails in a delay load"
			}
		}
		if o.verdict == "fails" {
			break
		}
	}
	o.lacking = lists.Sorted(o.lacking)
	return o
}
