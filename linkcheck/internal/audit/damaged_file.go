package audit

import (
	"errors"
	"path"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/rules/load"
)

var damagedFile = rule{&diag.Rule{
	Name:    "damaged-file",
	Command: diag.Audit,
	Summary: "A program or library is truncated, or has segments that cannot be mapped.",
	Explanation: `It is an error for a program, a Python extension and a file named on the command line. For any other
file that nothing loads it is a warning, since it may be test data. Separate debug files are not judged.`,
}, func(r reporter) {
	for _, file := range r.unreadable {
		if damaged, ok := errors.AsType[*objfile.DamagedError](file.err); ok {
			used := r.named[file.path] || !load.LooksLikeLibrary(file.path) && isExecutable(r.HostPath(file.path)) || extensionName().MatchString(file.path)
			reportDamage(r, file.path, damaged.Cause, used)
		}
	}
	for _, b := range r.binaries {
		if b.module.Unloadable != "" {
			reportDamage(r, b.path, b.module.Unloadable, b.named || b.module.Interpreter != "" && b.module.Program || isExtension(b))
		} else if b.module.Truncation() != nil {
			reportDamage(r, b.path, "it ends before its section headers, so it loads but cannot be linked against", false)
		}
	}
}}

func reportDamage(r reporter, file, fault string, used bool) {
	if r.host.blamed.Has(file) {
		return
	}
	severity := finding.Warning
	if used {
		severity = finding.Error
	}
	c, _ := r.cause(severity, file)
	c.effect, c.Reason = "is damaged", fault
	c.Files.Add(r.display(file))
	if looksLikeAnyLibrary(file) {
		c.Libraries.Add(path.Base(file))
	}
}
