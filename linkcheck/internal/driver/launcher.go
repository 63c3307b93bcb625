package driver

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/memo"
)

var (
	// These run the rest of the command as it is.
	transparent = strings.Fields("env nice ionice chrt taskset time timeout flock nohup stdbuf ccache sccache buildcache distcc icecc cmake")
	// Such a word is an option, a setting or a number, and no program.
	notProgram = memo.Regexp(`^[-\d]|=`)
)

// opaqueLauncher returns a launcher that could choose another linker or add options, ready to run in any folder.
// It returns nil for any other, which then need not run.
func opaqueLauncher(command Command) []string {
	words, opaque := slices.Clone(build.OwnLauncher(command.Launcher)), false
	for i, word := range words {
		isLock := i > 0 && filepath.Base(words[i-1]) == "flock"
		opaque = opaque || !isLock && !notProgram().MatchString(word) && !slices.Contains(transparent, filepath.Base(word))
		if i == 0 && strings.Contains(word, "/") && !isAssignment(word) || strings.HasPrefix(word, "./") || strings.HasPrefix(word, "../") {
			words[i] = question{Dir: command.Dir}.abs(word)
		}
	}
	if !opaque {
		return nil
	}
	return words
}
