package audit

import (
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/loader"
)

var needsDriver = &Rule{
	Name:    "needs-driver",
	Summary: "A file needs a library that the running machine's GPU driver supplies.",
	Explanation: `Libraries such as libcuda.so.1 and libnvidia-ml.so.1 must match the kernel driver, so they are never
shipped, and their absence here is only a note. The settings can name more libraries of this kind. In the
Nix store a file needs the driver's folder on its run path.`,
	check: func(a *auditor, r reporter) {
		for _, s := range a.scenes {
			for _, missing := range s.Missing {
				if missing.Fatal == "" && a.hostProvides(missing.Name) {
					reportDriver(r, a.display(s.file.path), []string{missing.Name}, missing.By[0])
				}
			}
		}
		for _, failed := range a.unopened {
			if slices.ContainsFunc(failed.names, a.hostProvides) {
				reportDriver(r, a.fileName(failed.caller), failed.names, failed.caller)
			}
		}
	},
}

const nixDriverDir = "/run/opengl-driver/lib"

func reportDriver(r reporter, file string, names []string, by *loader.Object) {
	c, isNew := r.cause(finding.Note, stemOf(names[0]))
	if isNew {
		c.reason = names[0] + " must come from the machine that runs it"
	}
	c.files.add(file)
	c.libraries.add(names...)
	if entries, _ := runPathOf(by.Module); !slices.Contains(entries, nixDriverDir) && (inNixStore(by.Path) || slices.ContainsFunc(entries, inNixStore)) {
		c.advise("add autoAddDriverRunpath to the derivation's nativeBuildInputs, which puts " + nixDriverDir + " on the run path")
	}
}
