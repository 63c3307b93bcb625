package diag

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"linkgraph/linkcheck/finding"
)

func TestFindingOwnsItsLists(t *testing.T) {
	mapped := []byte("symbol")
	found := (&Rule{Name: "a-rule"}).Finding(finding.Finding{
		Symbols: []string{unsafe.String(&mapped[0], len(mapped))}, Fixes: []finding.Fix{{Title: "advice"}},
	})
	clear(mapped)
	text, err := json.Marshal(found)
	if err != nil || strings.Contains(string(text), "null") || found.Rule != "a-rule" || found.Symbols[0] != "symbol" {
		t.Errorf("got %s, %v", text, err)
	}
}

func TestOrder(t *testing.T) {
	want := []finding.Finding{
		{Severity: finding.Error, Phase: finding.Link, Location: &finding.Location{File: "a", Line: 2}},
		{Severity: finding.Error, Phase: finding.Link, Location: &finding.Location{File: "a", Line: 10}},
		{Severity: finding.Error, Phase: finding.Load},
		{Severity: finding.Warning, Phase: finding.Link},
		{Severity: finding.Note, Phase: finding.Link},
	}
	for i := 1; i < len(want); i++ {
		if Compare(want[i-1], want[i]) >= 0 {
			t.Errorf("finding %d does not come before finding %d", i-1, i)
		}
	}
}

func TestGroups(t *testing.T) {
	var groups Groups[[]int]
	for i, severity := range []finding.Severity{finding.Warning, finding.Error, finding.Warning} {
		group, isNew := groups.Get(Key{Severity: severity, Cause: "libx.so"})
		if isNew != (i < 2) {
			t.Errorf("failure %d: isNew is %v", i, isNew)
		}
		*group = append(*group, i)
	}
	if len(groups.List) != 2 || !slices.Equal(*groups.List[0], []int{0, 2}) {
		t.Errorf("got %d groups, the first %v", len(groups.List), *groups.List[0])
	}
}
