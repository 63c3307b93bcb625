package winloader

import "linkgraph/linkcheck/internal/coff/image"

// Process is the outcome of one load.
type Process struct {
	// Entry is the file that the load began with, and Objects are all that it added, in order.
	Entry    *Object
	Objects  []*Object
	Failures []Failure

	// loaded is by file name in lower case.
	loaded map[string]*Object
}

// Object is a loaded program or DLL.
type Object struct {
	// Name is the first that it was asked for by.
	Name string
	// Image is nil for a DLL that is known only by name.
	Image *image.Image
	// Parent first asked for it. It is nil for an Entry.
	Parent *Object
	Found  Place
	// Delayed is set if it is loaded only once some function is called.
	Delayed bool
	Needs   []Need
}

// Need is a DLL that an object imports from, or forwards to.
type Need struct {
	Name string
	// Object is nil if nothing was found, and nothing stands in.
	Object             *Object
	Symbols            []image.Symbol
	Delayed, Forwarded bool
}

// FailureKind says what went wrong.
type FailureKind int

// The kinds, with the status that Windows gives for each.
const (
	// NotFound is 0xC0000135.
	NotFound FailureKind = iota
	// Unusable is 0xC000007B and its kin: the search met a file that is no image, or only files for other CPUs.
	Unusable
	// NoExport is 0xC0000139, or 0xC0000138 for an ordinal.
	NoExport
)

// Failure is one of all the faults of a load, where Windows stops at the first.
type Failure struct {
	Kind FailureKind
	// Name is the DLL as By spells it.
	Name string
	By   *Object
	// Forwarded is set if By does not import from the DLL, but forwards an export to it.
	Forwarded bool
	// Delayed is set if the load goes through, and a later call fails.
	Delayed bool

	// Tried, Refused and StandIn are for a DLL that is not loaded. The last two may be empty.
	Tried   Order
	Refused []Refusal
	StandIn *Object

	// In lacks Symbol.
	In     *Object
	Symbol image.Symbol
}

// Refusal is a file that has the right name and is not loaded.
type Refusal struct {
	Path string
	// Image is set if the file is for another CPU, and otherwise Err is.
	Image *image.Image
	Err   error
}

// Loads reports whether the load itself goes through, whatever later calls do.
func (p *Process) Loads() bool {
	for _, f := range p.Failures {
		if !f.Delayed {
			return false
		}
	}
	return true
}
