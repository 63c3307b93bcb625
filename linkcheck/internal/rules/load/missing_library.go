package load

import (
	"path"
	"slices"

	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
)

// MissingLibrary is a name in DT_NEEDED for which the loader finds no file.
var MissingLibrary = &Rule{
	Check: &diag.Rule{
		Name:    "library-not-loaded",
		Command: diag.Check,
		Summary: "A target links, but the loader will not find one of its libraries from the build tree.",
		Explanation: `The loader searches for each DT_NEEDED entry afresh, and knows nothing of the paths on the link
line. CMake's run path normally covers the build tree, but it can be turned off, and a DT_RUNPATH
does not serve the dependencies of a dependency. LD_LIBRARY_PATH is taken from linkgraph's own
environment. It also covers a file with the right name that cannot be loaded. For a module, or a shared
library that no target loads, it is a warning, since the program that opens it may supply the library.`,
	},
	Audit: &diag.Rule{
		Name:    "missing-library",
		Command: diag.Audit,
		Summary: "The loader will not find a library that a file needs.",
		Explanation: `The loader names only the first library that it cannot find; this rule names them all. If a copy is
in the artifact or under --search, the finding says why the loader does not see it, and the audit goes on
through that copy's own needs. For a library that no shipped program loads it is a warning, since an
unknown host may have the file loaded already.`,
	},
	Cause:    byName(loader.NotFound),
	Describe: describeMissing,
}

func describeMissing(d *Diagnostic, h Host, f loader.Failure) {
	d.NotFound(f.Name)
	for _, f.By = range f.Missing.By {
		if user := h.Name(f.By); !d.Users.Has(user) {
			d.Users.Add(user)
			ExplainMissing(d, h, f)
		}
	}
}

// NotFound words a finding about a library that a loader of any format does not find, unless it is worded already.
func (d *Diagnostic) NotFound(name string) {
	if d.Reason != "" {
		return
	}
	d.Reason = name + " is not found"
	d.Lead = func(d *Diagnostic) string {
		if slices.Equal(d.Users.Names, d.Files.Names) {
			return d.PlacesNote()
		}
		return d.usersWith("need") + " it." + d.PlacesNote()
	}
	d.Libraries.Add(name)
}

// ExplainMissing says where the loader looks for a library, what it passes over, and how f.By could reach it.
func ExplainMissing(d *Diagnostic, h Host, f loader.Failure) {
	if d.Searched == nil {
		d.Searched = placesTried(h, f.Missing.Tried)
		explainPassedOver(d, h, f)
	}
	h.Fix(d, f)
}

func explainPassedOver(d *Diagnostic, h Host, f loader.Failure) {
	var seen diag.Set
	for _, place := range f.Missing.Tried {
		file, dir := path.Join(place.Dir, path.Base(f.Name)), f.Process.RealPath(place.Dir)
		if seen.Has(dir) {
			continue
		}
		seen.Add(dir)
		switch {
		case place.Skipped == loader.SkippedOutside:
			d.Note("This machine has " + h.Display(file) + ", which hides the fault here.")
		case place.Skipped != "":
			d.Note(h.Display(file) + " " + place.Skipped + ", so the loader passes over it.")
		case path.IsAbs(place.Dir) && slices.Contains(f.Process.FS().List(place.Dir), path.Base(file)):
			d.Note(h.Display(file) + " is a symbolic link that leads nowhere.")
		}
	}
}
