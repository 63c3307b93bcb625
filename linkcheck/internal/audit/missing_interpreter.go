package audit

import (
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/loader"
)

var missingInterpreter = &Rule{
	Name:    "missing-interpreter",
	Summary: "The loader that a program names is not there.",
	Explanation: `The kernel starts the file in a program's PT_INTERP, and if that is absent it reports the program
itself as not found. The usual causes are a glibc program in a musl or empty image, and a path from the
build machine.`,
	check: func(a *auditor, r reporter) {
		for _, s := range a.scenes {
			name := s.MissingInterpreter
			if name == "" || s.foreign {
				continue
			}
			c, isNew := r.failure(s, finding.Error, name)
			c.libraries.add(name)
			for _, missing := range s.Missing {
				if loader.IsCoreRuntime(missing.Name) {
					c.libraries.add(missing.Name)
				}
			}
			if !isNew {
				continue
			}
			c.reason = "its interpreter " + name + " is missing"
			c.note(`Running it gives "No such file or directory", although the program itself is there.`)
			if slices.Contains(a.FS.List(path.Dir(name)), path.Base(name)) {
				c.note("Something has that name, but it is a dangling link or no loader for a " + s.entry.Module.Arch.String() + " program.")
			}
			if !s.Musl() && slices.ContainsFunc(a.FS.List("/lib"), func(file string) bool { return strings.HasPrefix(file, "ld-musl-") }) && a.closed {
				c.note("This system has musl, and the program is built for glibc.")
			}
			c.advise("install the C library that it was built for, or build it for this one")
		}
	},
}
