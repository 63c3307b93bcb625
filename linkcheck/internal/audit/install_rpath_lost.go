package audit

import (
	"fmt"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
)

var installRPathLost = rule{&diag.Rule{
	Name:    "install-rpath-lost",
	Command: diag.Audit,
	Summary: "A file lacks a run path entry that its Meson target asks for.",
	Explanation: `With --meson-build, each file is held against the install_rpath in Meson's install plan. Packing tools
rewrite run paths, and some drop or replace entries. If a library is missing as a result, that finding says
so instead.`,
}, func(r reporter) {
	for _, b := range r.binaries {
		for _, entry := range r.host.runPaths.plan.lost(b) {
			if r.host.runPaths.explained(b, entry) {
				continue
			}
			c, isNew := r.lostEntry(b, entry, expandOrigin(entry, b))
			if present, tag := runPathOf(b.module); isNew {
				c.Note(fmt.Sprintf("The %s of %s is %q.", tag, r.display(b.path), strings.Join(present, ":")))
			}
			r.host.runPaths.edit(&c.Diagnostic, b)
		}
	}
}}

// lostEntry reports that a file of any format lacks an entry, which would lead to dir.
func (r reporter) lostEntry(b *binary, entry, dir string) (c *cause, isNew bool) {
	// A packer that moves the libraries is right to drop the entry for their old folder.
	severity := finding.Warning
	if len(r.FS.List(dir)) == 0 {
		severity = finding.Note
	}
	c, isNew = r.cause(severity, entry)
	c.Reason = "the run path lacks " + entry + ", which install_rpath asks for"
	c.Files.Add(r.display(b.path))
	return c, isNew
}
