package linkcheck

import (
	"cmp"
	"fmt"
	"time"

	"linkgraph/linkcheck/internal/objects"
	"linkgraph/linkcheck/internal/settings"
)

// CompileMode says which sources linkgraph may compile, into its own cache and with the tree's own commands.
type CompileMode string

// The modes.
const (
	// CompileChanged is for what is out of date, or new since the tree was last built.
	CompileChanged CompileMode = "changed"
	// CompileAll is for whatever is neither current nor cached.
	CompileAll CompileMode = "all"
	// CompileNever still uses what was compiled before.
	CompileNever CompileMode = "never"
)

// NoBudget lets the compilers take as long as they need.
const NoBudget time.Duration = -1

const defaultBudget = 30 * time.Second

// CompileOptions limit what is compiled. A zero field takes its value from the settings, or else its default.
type CompileOptions struct {
	// Mode is CompileChanged by default.
	Mode CompileMode
	// Budget is how long compilers may run. The default is 30 seconds, and NoBudget for CompileAll.
	Budget time.Duration
	// Jobs is the number of compilers at once. The default is one for each core.
	Jobs int
	// Progress is told, never concurrently, of each source that is given to the compiler. It may be nil.
	Progress func(done, total int, source string)
}

var compileModes = map[CompileMode]objects.Mode{CompileChanged: objects.Changed, CompileAll: objects.All, CompileNever: objects.Never}

// limits fills in what the options leave open.
func (o CompileOptions) limits(set settings.Compile) (objects.Limits, error) {
	name := cmp.Or(o.Mode, CompileMode(set.Mode), CompileChanged)
	mode, ok := compileModes[name]
	if !ok || o.Jobs < 0 {
		return objects.Limits{}, fmt.Errorf("cannot compile in the mode %q with %d jobs; the modes are changed, all and never", name, o.Jobs)
	}
	budget := o.Budget
	// A budget in the settings is for the edits of every day, and must not cut short a run that asks for all.
	if budget == 0 && (o.Mode != CompileAll || set.Mode == string(CompileAll)) {
		budget = set.Budget
	}
	if budget == 0 && mode != objects.All {
		budget = defaultBudget
	}
	return objects.Limits{Mode: mode, Budget: max(budget, 0), Jobs: cmp.Or(o.Jobs, set.Jobs), CacheBytes: set.CacheBytes, Progress: o.Progress}, nil
}
