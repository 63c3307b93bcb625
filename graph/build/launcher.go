package build

import (
	"slices"
	"strings"
)

// OwnLauncher drops CMake's own wrappers, which run linters and write reports into the tree.
func OwnLauncher(words []string) []string {
	start := slices.IndexFunc(words, func(word string) bool {
		return word == "__run_co_compile" || word == "--launch" || word == "--instrument"
	})
	end := slices.Index(words[max(start, 0):], "--")
	if start < 0 || end < 0 {
		return words
	}
	var kept []string
	for _, word := range words[start : start+end] {
		if launcher, ok := strings.CutPrefix(word, "--launcher="); ok {
			kept = strings.Split(launcher, ";")
		}
	}
	return append(kept, OwnLauncher(words[start+end+1:])...)
}
