package load

import (
	"path"
	"strings"

	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
)

// UnusableLibrary is a file at which a search stops, and which cannot be loaded.
var UnusableLibrary = &Rule{
	Check: MissingLibrary.Check,
	Audit: &diag.Rule{
		Name:    "unusable-library",
		Command: diag.Audit,
		Summary: "The loader stops at a file that has the right name but cannot be loaded.",
		Explanation: `A search ends at the first file with the name, even if a good copy comes later. The file may be a
symbolic link that an archiver turned into text, a linker script, a Git LFS pointer, a truncated copy, or a
library that a rewriting tool left with bad segments. glibc passes over a file for another CPU; musl does not.`,
	},
	Cause: func(_ Host, f loader.Failure) string {
		if f.Kind != loader.Unusable {
			return ""
		}
		return f.Process.RealPath(StoppedAt(f.Missing))
	},
	Describe: func(d *Diagnostic, h Host, f loader.Failure) {
		d.Libraries.Add(f.Name)
		for _, by := range f.Missing.By {
			d.Users.Add(h.Name(by))
		}
		if d.Reason == "" {
			d.CannotUse(f.Name)
			ExplainUnusable(d, h, f)
		}
	},
}

// CannotUse words a finding about a file that has a library's name, and that a loader of any format refuses.
func (d *Diagnostic) CannotUse(name string) {
	d.Reason, d.Lead = "the loader cannot use "+name, whoNeeds
}

// StoppedAt returns the unusable file that ended a search.
func StoppedAt(missing *loader.Missing) string {
	return strings.TrimSuffix(missing.Tried[len(missing.Tried)-1].Dir, "/") + "/" + path.Base(missing.Name)
}

// ExplainUnusable says what that file is, and how to replace it.
func ExplainUnusable(d *Diagnostic, h Host, f loader.Failure) {
	file := StoppedAt(f.Missing)
	d.Searched = placesTried(h, f.Missing.Tried)
	d.Note(h.Display(file) + strings.TrimPrefix(f.Missing.Fatal, file) + ".")
	data, _ := f.Process.FS().ReadFile(file)
	d.ExplainContent(data, h.Argument(file))
	if f.Missing.StandIn != nil {
		d.Note("The search stops there, although " + h.Name(f.Missing.StandIn) + " would do.")
	}
	h.Fix(d, f)
	d.Advice.Add("replace " + h.Display(file) + " with a sound copy")
}

// ExplainContent says what a file holds in place of a library, if that is a usual mishap. argument spells it for a command.
func (d *Diagnostic) ExplainContent(data []byte, argument string) {
	text := string(data[:min(len(data), 512)])
	switch {
	case (LooksLikeLibrary(text) || strings.HasSuffix(text, ".dylib") || strings.HasPrefix(text, "Versions/")) && !strings.ContainsAny(text, " \n\x00"):
		d.Note("It holds the text " + text + ": it was a symbolic link, which an archiver flattened.")
		d.Advice.Add("restore the link: " + ShellCommand("ln", "-sf", "--", text, argument))
	case strings.HasPrefix(text, "version https://git-lfs"):
		d.Note("It is a Git LFS pointer.")
		d.Advice.Add("fetch its content: git lfs pull")
	case strings.Contains(text, "GROUP") || strings.Contains(text, "INPUT"):
		d.Note("It is a linker script, which only a linker can read.")
	}
}
