package load

import (
	"slices"

	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/prose"
)

// MissingVersion is a version node that a file needs and its library does not define.
var MissingVersion = &Rule{
	Check: &diag.Rule{
		Name:    "symbol-version",
		Command: diag.Check,
		Summary: "A library has the symbol, but not at the version that is asked for.",
		Explanation: `A reference records the version of the symbol that it was first linked against. An older release of
the library, or one built with another version script, cannot satisfy it, at link time or at load
time.`,
	},
	Audit: &diag.Rule{
		Name:    "missing-version",
		Command: diag.Audit,
		Summary: "A library lacks a symbol version that a file was linked against.",
		Explanation: `glibc refuses to load a file that needs a version, such as GLIBC_2.38 or GLIBCXX_3.4.32, which the
library it finds does not define. The file was built against a newer library than the one that it gets.`,
	},
	Cause: byLibrary(loader.NoVersion),
	Describe: func(d *Diagnostic, h Host, f loader.Failure) {
		if d.Reason == "" {
			d.Lead = whoNeeds
			d.Note(Taken(h, f.In))
			d.Advice.Add("use a newer " + f.Name + ", or build against one as old as this")
		}
		d.versions.Add(f.Version.Version)
		d.Reason = f.Name + " lacks version " + prose.List(slices.Sorted(slices.Values(d.versions.Names)), 3)
		d.Users.Add(h.Name(f.By))
		d.Libraries.Add(f.Name)
		d.Symbols.Add(f.Version.Symbols...)
	},
}
