package audit

import (
	"errors"
	"path"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/objfile"
)

var damagedFile = &Rule{
	Name:    "damaged-file",
	Summary: "An ELF file is truncated, or has segments that cannot be mapped.",
	Explanation: `It is an error for a program, a Python extension and a file named on the command line. For any other
file that nothing loads it is a warning, since it may be test data. Separate debug files are not judged.`,
	check: func(a *auditor, r reporter) {
		for _, file := range a.unreadable {
			if damaged, ok := errors.AsType[*objfile.DamagedError](file.err); ok {
				used := a.named[file.path] || !looksLikeLibrary(file.path) && isExecutable(a.HostPath(file.path)) || extensionName.MatchString(file.path)
				reportDamage(r, file.path, damaged.Cause, used)
			}
		}
		for _, m := range a.members {
			if m.shared.Unloadable != "" {
				reportDamage(r, m.path, m.shared.Unloadable, m.named || m.shared.Interpreter != "" && m.shared.Program || isExtension(m))
			} else if m.shared.Truncation() != nil {
				reportDamage(r, m.path, "it ends before its section headers, so it loads but cannot be linked against", false)
			}
		}
	},
}

func reportDamage(r reporter, file, fault string, used bool) {
	if r.causes.blamed.has[file] {
		return
	}
	severity := finding.Warning
	if used {
		severity = finding.Error
	}
	c, _ := r.cause(severity, file)
	c.effect, c.reason = "is damaged", fault
	c.files.add(r.display(file))
	if looksLikeLibrary(file) {
		c.libraries.add(path.Base(file))
	}
}
