package report

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgress(t *testing.T) {
	for columns, want := range map[int]string{
		0:  "linkgraph: one\n  two\n",
		12: eraseLine + "[2/3] 日本" + eraseLine + "linkgraph: one\n  two\n",
	} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			status := NewStatus(&out, columns)
			status.Progress(1, 3, "too soon")
			time.Sleep(redrawInterval)
			status.Progress(2, 3, "日本語")
			status.Say("one\ntwo")
			status.Clear()
			expect(t, out.String(), want)
		})
	}
}
