package audit

import (
	"fmt"
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
)

var badRunPath = rule{&diag.Rule{
	Name:    "bad-run-path",
	Command: diag.Audit,
	Summary: "A run path has an entry that is mangled, empty, relative, repeated, or left from the build.",
	Explanation: `An empty or relative entry counts from the working directory, so whoever controls that folder chooses
the code that is loaded. A build tree or a stubs folder works on the build machine alone. A repeated entry
is harmless on Linux, and is a note because it is the mark of a tool that rewrote the others. The loader of macOS
may refuse a file that repeats an entry or a library.`,
}, func(r reporter) {
	for _, b := range r.binaries {
		entries, _ := runPathOf(b.module)
		for i, entry := range entries {
			severity, fault := r.entryFault(b, entry, entries[:i])
			// Any corrected run path is free of repeats.
			if fault == "" || r.host.runPaths.explained(b, entry) || severity == finding.Note && r.host.runPaths.edits[b] != nil && len(r.host.runPaths.edits[b].explained.Names) > 0 {
				continue
			}
			c, _ := r.cause(severity, fault)
			c.Reason = "the run path " + fault
			c.Files.Add(r.display(b.path))
			if wanted := r.host.runPaths.edit(&c.Diagnostic, b); severity != finding.Note {
				wanted.dropped.Add(entry)
			}
		}
	}
}}

func (p *pass) entryFault(b *binary, entry string, earlier []string) (finding.Severity, string) {
	switch {
	case entry == "":
		return finding.Warning, "has an empty entry, which means the working directory"
	case unmangled(entry) != "":
		return finding.Warning, fmt.Sprintf("has %s, which is what a shell or make left of %s", entry, unmangled(entry))
	case isRelative(entry):
		return finding.Warning, "has " + entry + ", which counts from the working directory"
	case loader.IsStubsDir(entry):
		return finding.Warning, "has " + entry + ", a folder of link-time stubs"
	case p.inBuildTree(entry, b):
		return finding.Warning, "has " + entry + ", which is in a build tree"
	case slices.ContainsFunc(earlier, func(other string) bool { return canonical(other) == canonical(entry) }):
		return finding.Note, "repeats an entry"
	}
	return "", ""
}
