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
	dir.Write("a.map", "{ global: absent; };")
	dir.Run("gcc", "-fPIC", "-c", "a.c")
	line := linker.ParseLine(strings.Fields("-shared -z defs a.o --version-script a.map"), dir.Path)
	for version, want := range map[linker.Version]string{{14, 0}: "b", {18, 1}: "b absent?", {22, 1}: "b absent", {}: "b absent"} {
		link, err := linker.Replay(line, linker.Setting{
			Linker: &linker.Identity{Kind: linker.LLD, Version: version}, Files: files{Store: newOracle(t, dir).store}, Getenv: os.Getenv,
		})
		var got []string
		for _, p := range link.Problems {
			got = append(got, p.Symbol+map[bool]string{false: "?"}[isCertain(p)])
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("lld %v: got %q, %v; want %s", version, got, err, want)
		}
	}
}
