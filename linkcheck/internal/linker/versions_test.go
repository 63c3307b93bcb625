package linker_test

import (
	"os"
	"strings"
	"testing"

	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/toolchaintest"
)

func TestUnmeasuredVersionsDoubtOnlyWhatDiffers(t *testing.T) {
	dir := toolchaintest.NewDir(t)
	dir.Write("a.c", aCallsB)
	dir.Write("main.c", "int a(void), c(void);\nint main(void) { return a() + c(); }\n")
	dir.Run("gcc", "-shared", "-fPIC", "-nostdlib", "a.c", "-o", "liba.so")
	dir.Run("gcc", "-fPIC", "-c", "main.c")
	line := linker.ParseLine(strings.Fields("main.o liba.so"), dir.Path)
	for version, want := range map[linker.Version]string{{1, 10}: "c", {2, 30}: "c", {2, 38}: "c b?", {2, 40}: "c b", {}: "c b"} {
		link, err := linker.Replay(line, linker.Setting{
			Linker: &linker.Identity{Kind: linker.Mold, Version: version}, Files: files{Store: newOracle(t, dir).store}, Getenv: os.Getenv,
		})
		var got []string
		for _, p := range link.Problems {
			got = append(got, p.Symbol+map[bool]string{false: "?"}[isCertain(p)])
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("mold %v: got %q, %v; want %s", version, got, err, want)
		}
	}
}
