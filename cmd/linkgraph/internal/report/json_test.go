package report

import (
	"strings"
	"testing"
)

func TestEmptyResultHasLists(t *testing.T) {
	var out strings.Builder
	if err := new(Result).WriteJSON(&out); err != nil {
		t.Fatal(err)
	}
	expect(t, out.String(), `
{
  "version": 1,
  "findings": [],
  "targets": [],
  "notJudged": [],
  "caveats": []
}
`)
}
