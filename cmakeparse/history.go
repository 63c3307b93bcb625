package cmakeparse

import (
	"path/filepath"
	"strings"
	"sync"

	"linkgraph/cmakeparse/internal/ninja"
	"linkgraph/graph/build"
)

// history is what the build tool recorded about past builds. It is read on first use.
type history struct {
	logOnce, depsOnce sync.Once
	log               *ninja.Log
	deps              map[string][]string
}

func (t *reader) ninjaLog() *ninja.Log {
	t.history.logOnce.Do(func() {
		text, _ := t.files.text(filepath.Join(t.BuildDir, ".ninja_log"))
		t.history.log = ninja.ParseLog(text)
	})
	return t.history.log
}

// LinkedAsPlanned reports whether the product's output exists and its present link command made it.
func (t *reader) LinkedAsPlanned(p *Product) bool {
	if _, err := t.files.stat(p.Output); err != nil {
		return false
	}
	if t.links[p].statement != nil {
		_, same := t.ninjaLog().Ran(t.links[p].statement)
		return same
	}
	for _, file := range t.files.entries(filepath.Dir(t.links[p].commandFile), "") {
		// Response files hold the rest of the command.
		name := strings.ToLower(filepath.Base(file))
		holdsCommand := name == "link.txt" || name == "linklibs.rsp" || strings.HasPrefix(name, "objects") && !strings.HasSuffix(name, ".o")
		if holdsCommand && !t.files.newer(p.Output, file) {
			return false
		}
	}
	return true
}

func (t *reader) CompiledBy(u *Unit) build.Maker {
	known, same := true, false
	if step := t.units[u]; step.statement != nil {
		known, same = t.ninjaLog().Ran(step.statement)
	} else {
		same = !t.files.newer(step.commandFile, u.Object)
	}
	switch {
	case !known:
		return build.Unrecorded
	case same:
		return build.SameCommand
	}
	return build.OtherCommand
}

func (t *reader) Watched() []string { return t.files.watchedPaths() }
