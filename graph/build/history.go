package build

import "time"

// History is what the build tool recorded of past builds. It gives facts, and does not judge whether a
// file is up to date. The records can be large, so they are read on first use. It is safe for concurrent use.
type History interface {
	// Headers returns the files that the compiler read for the unit, and whether it left such a list.
	// If it did not, they are those that CMake's own scanner found, as in Makefiles before 3.20.
	Headers(*Unit) ([]string, bool)
	// CompiledBy says which command made the unit's object, if there is one.
	CompiledBy(*Unit) Maker
	// Command returns the command with which the next build will compile the unit.
	Command(*Unit) (*Command, error)
	// LastCommand returns the command that made the unit's object, if the tree's build files still hold it.
	LastCommand(*Unit) (*Command, error)
	// Listed reports whether the tree's own build files know the unit. If not, an edit has added it.
	Listed(*Unit) bool
	// Excluded reports whether a build of the target "all" leaves the product out.
	Excluded(*Product) bool
	// LinkedAsPlanned reports whether the product's output exists and its present link command made it.
	LinkedAsPlanned(*Product) bool
	// Generated describes the custom command that makes a file. It reports false if the file is not there
	// yet, or if no such command is known.
	Generated(path string) (Generation, bool)
	// Watched returns the files read so far, whose change could make the plan or these answers out of date.
	Watched() []string
}

// Maker is the command that made a file.
type Maker uint8

// The makers.
const (
	// Unrecorded means that the build tool does not know, and so will make the file again.
	Unrecorded Maker = iota
	SameCommand
	OtherCommand
)

// Generation is the custom command that makes a file.
type Generation struct {
	Inputs []string
	// Ran is when it last ran, which is later than the file's time if it left the file as it was.
	Ran time.Time
	// Changed is set when another command made the present file, or CMake is about to rewrite one of its inputs.
	Changed bool
}
