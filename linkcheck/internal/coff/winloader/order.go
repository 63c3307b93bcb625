package winloader

import (
	"slices"

	"linkgraph/linkcheck/internal/coff/system"
)

// Rule says why the loader looks in a place.
type Rule string

// The rules.
const (
	APISet     Rule = "API set"
	KnownDLL   Rule = "KnownDLLs"
	Assembly   Rule = "assembly in a manifest"
	ProgramDir Rule = "the program's folder"
	LoadDir    Rule = "the folder of the DLL that is opened"
	Added      Rule = "added folder"
	System     Rule = "Windows"
	Path       Rule = "PATH"
	StandIn    Rule = "stand-in"
)

// Place is a folder, or a set of DLLs that are known only by name.
type Place struct {
	Rule Rule
	Dir  string
	// Only may be a pattern for the names that Dir serves.
	Only string
	// Has is set in place of Dir. It is given a name in lower case.
	Has func(dll string) bool
}

// Order lists the places that a load searches. The working directory is never among them, as it is not known.
type Order []Place

// In makes a place of each folder.
func In(rule Rule, dirs ...string) Order {
	order := make(Order, len(dirs))
	for i, dir := range dirs {
		order[i] = Place{Rule: rule, Dir: dir}
	}
	return order
}

var windows = Order{{Rule: System, Has: system.Provides}}

// Standard is the order of a program's start, of a plain LoadLibrary, and so of a delay load.
func Standard(program, path Order) Order { return slices.Concat(program, windows, path) }

// Altered is that of LOAD_WITH_ALTERED_SEARCH_PATH, where the DLL's folder takes the place of the program's.
func Altered(dllDir string, path Order) Order { return Standard(In(LoadDir, dllDir), path) }

// Restricted is that of LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR with LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, which has the
// folders given to AddDllDirectory and not PATH. Python has opened its extensions so since 3.8.
func Restricted(dllDir string, program, added Order) Order {
	return slices.Concat(In(LoadDir, dllDir), program, added, windows)
}
