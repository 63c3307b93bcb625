// Package load explains what the loader model finds, one rule to a file, for every command that loads
// files. A rule recognises and words a failure once. The command decides how sure the failure is, and
// reports it under the name that the command has for the rule.
package load

import (
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
)

// Rule is one cause of a load failure.
type Rule struct {
	// Check and Audit are what each command calls it. They may be the same.
	Check, Audit *diag.Rule
	// Effect, if set, replaces the "will not start" of a headline.
	Effect string
	// Cause names what is at fault, alike for the failures that make one finding. It is empty for a
	// failure that the rule does not recognise.
	Cause func(Host, loader.Failure) string
	// Describe is called for each failure of a finding. d.Reason is empty the first time.
	Describe func(d *Diagnostic, h Host, f loader.Failure)
}

// Host is the place that files are loaded from: a build tree, or shipped files.
type Host interface {
	// Display spells a path for a person, and Argument for a command that changes the file.
	Display(path string) string
	Argument(path string) string
	// Name says which file an object is.
	Name(*loader.Object) string
	// Copies lists the files that could answer to a name in an object's DT_NEEDED, best first.
	Copies(name string, by *loader.Object) []Copy
	// Fix adds what only the host knows: why the loader misses the right file, and the change that cures it.
	Fix(*Diagnostic, loader.Failure)
}

// Copy is a library that the loader may or may not find.
type Copy struct {
	Path   string
	Module *objfile.Module
	// Outside is set for a file of this machine that is not the host's, so that Display does not suit it.
	Outside bool
}

// Display spells the copy's path for a person.
func (c Copy) Display(h Host) string {
	if c.Outside {
		return c.Path
	}
	return h.Display(c.Path)
}

// byName is the Cause of a rule that takes every failure of a kind.
func byName(kind loader.FailureKind) func(Host, loader.Failure) string {
	return func(_ Host, f loader.Failure) string {
		if f.Kind != kind {
			return ""
		}
		return f.Name
	}
}

// byLibrary is byName for a failure of a library that is loaded.
func byLibrary(kind loader.FailureKind) func(Host, loader.Failure) string {
	return func(_ Host, f loader.Failure) string {
		if f.Kind != kind {
			return ""
		}
		return f.Process.RealPath(f.In.Path)
	}
}
