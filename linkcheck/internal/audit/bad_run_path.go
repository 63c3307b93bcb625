package audit

import (
	"fmt"
	"slices"

	"linkgraph/linkcheck/finding"
)

var badRunPath = &Rule{
	Name:    "bad-run-path",
	Summary: "A run path has an entry that is mangled, empty, relative, repeated, or left from the build.",
	Explanation: `An empty or relative entry counts from the working directory, so whoever controls that folder chooses
the code that is loaded. A build tree or a stubs folder works on the build machine alone. A repeated entry
is harmless, and is a note because it is the mark of a tool that rewrote the others.`,
	check: func(a *auditor, r reporter) {
		for _, m := range a.members {
			entries, _ := runPathOf(m.shared)
			for i, entry := range entries {
				severity, fault := a.entryFault(m, entry, entries[:i])
				// Any corrected run path is free of repeats.
				if fault == "" || a.explained(m, entry) || severity == finding.Note && a.repairs[m] != nil && len(a.repairs[m].explained.names) > 0 {
					continue
				}
				c, _ := r.cause(severity, fault)
				c.reason = "the run path " + fault
				c.files.add(a.display(m.path))
				if wanted := a.mend(c, m); severity != finding.Note {
					wanted.dropped.add(entry)
				}
			}
		}
	},
}

func (a *auditor) entryFault(m *member, entry string, earlier []string) (finding.Severity, string) {
	switch {
	case entry == "":
		return finding.Warning, "has an empty entry, which means the working directory"
	case unmangled(entry) != "":
		return finding.Warning, fmt.Sprintf("has %s, which is what a shell or make left of %s", entry, unmangled(entry))
	case isRelative(entry):
		return finding.Warning, "has " + entry + ", which counts from the working directory"
	case isStubsDir(entry):
		return finding.Warning, "has " + entry + ", a folder of link-time stubs"
	case a.inBuildTree(entry, m):
		return finding.Warning, "has " + entry + ", which is in a build tree"
	case slices.ContainsFunc(earlier, func(other string) bool { return canonical(other) == canonical(entry) }):
		return finding.Note, "repeats an entry"
	}
	return "", ""
}
