package cmakeparse

import (
	"path/filepath"
	"strings"
	"sync"

	"linkgraph/cmakeparse/internal/ninja"
)

// history is what the build tool recorded about past builds. It is read on first use.
type history struct {
	logOnce, depsOnce sync.Once
	log               *ninja.Log
	deps              map[string][]string
}

func (t *Tree) ninjaLog() *ninja.Log {
	t.history.logOnce.Do(func() {
		text, _ := t.files.text(filepath.Join(t.BuildDir, ".ninja_log"))
		t.history.log = ninja.ParseLog(text)
	})
	return t.history.log
}

// LinkedAsPlanned reports whether the product's output exists and its present link command made it.
func (t *Tree) LinkedAsPlanned(p *Product) bool {
	if _, err := t.files.stat(p.Output); err != nil {
		return false
	}
	if p.step.statement != nil {
		_, same := t.ninjaLog().Ran(p.step.statement)
		return same
	}
	for _, file := range t.files.entries(filepath.Dir(p.step.commandFile), "") {
		// Response files hold the rest of the command.
		name := strings.ToLower(filepath.Base(file))
		holdsCommand := name == "link.txt" || name == "linklibs.rsp" || strings.HasPrefix(name, "objects") && !strings.HasSuffix(name, ".o")
		if holdsCommand && !t.files.newer(p.Output, file) {
			return false
		}
	}
	return true
}

// FlagsChanged reports whether the unit's object is known to have been compiled with other flags.
func (t *Tree) FlagsChanged(u *Unit) bool {
	if u.step.statement != nil {
		known, same := t.ninjaLog().Ran(u.step.statement)
		return known && !same
	}
	return t.files.newer(u.step.commandFile, u.Object)
}
