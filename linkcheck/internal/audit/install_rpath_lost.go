package audit

import (
	"fmt"
	"strings"

	"linkgraph/linkcheck/finding"
)

var installRPathLost = &Rule{
	Name:    "install-rpath-lost",
	Summary: "A file lacks a run path entry that its Meson target asks for.",
	Explanation: `With --meson-build, each file is held against the install_rpath in Meson's install plan. Packing tools
rewrite run paths, and some drop or replace entries. If a library is missing as a result, that finding says
so instead.`,
	check: func(a *auditor, r reporter) {
		for _, m := range a.members {
			for _, entry := range a.plan.lost(m) {
				if a.explained(m, entry) {
					continue
				}
				// A packer that moves the libraries is right to drop the entry for their old folder.
				severity := finding.Warning
				if len(a.FS.List(expandOrigin(entry, m))) == 0 {
					severity = finding.Note
				}
				c, isNew := r.cause(severity, entry)
				if present, tag := runPathOf(m.shared); isNew {
					c.reason = "the run path lacks " + entry + ", which install_rpath asks for"
					c.note(fmt.Sprintf("The %s of %s is %q.", tag, a.display(m.path), strings.Join(present, ":")))
				}
				c.files.add(a.display(m.path))
				a.mend(c, m)
			}
		}
	},
}
