package audit

import (
	"path"
	"strings"

	"linkgraph/linkcheck/internal/loader"
)

var unusableLibrary = &Rule{
	Name:    "unusable-library",
	Summary: "The loader stops at a file that has the right name but cannot be loaded.",
	Explanation: `A search ends at the first file with the name, even if a good copy comes later. The file may be a
symbolic link that an archiver turned into text, a linker script, a Git LFS pointer, a truncated copy, or a
library that a rewriting tool left with bad segments. glibc passes over a file for another CPU; musl does not.`,
	check: func(a *auditor, r reporter) {
		for _, s := range a.scenes {
			for _, missing := range s.Missing {
				if missing.Fatal == "" || s.NoLoader && loader.IsCoreRuntime(missing.Name) {
					continue
				}
				file := stoppedAt(missing)
				if s.foreign && !a.contains(a.realPath(file)) {
					continue
				}
				severity, doubt := a.gravity(s, loader.Missing{Name: missing.Name, StandIn: s.entry})
				c, isNew := r.failure(s, severity, a.realPath(file), missing.By...)
				if c.libraries.add(missing.Name); isNew {
					c.reason, c.lead = "the loader cannot use "+missing.Name, usesSymbols
					a.explainUnusable(c, missing)
					c.note(doubt)
				}
			}
		}
	},
}

func stoppedAt(missing loader.Missing) string {
	return strings.TrimSuffix(missing.Tried[len(missing.Tried)-1].Dir, "/") + "/" + path.Base(missing.Name)
}

func (a *auditor) explainUnusable(c *cause, missing loader.Missing) {
	file := stoppedAt(missing)
	a.causes.blamed.add(a.realPath(file))
	c.searched = a.placesTried(missing.Tried)
	c.note(a.display(file) + strings.TrimPrefix(missing.Fatal, file) + ".")
	data, _ := a.FS.ReadFile(file)
	text := string(data[:min(len(data), 512)])
	switch {
	case looksLikeLibrary(text) && !strings.ContainsAny(text, " \n\x00"):
		c.note("It holds the text " + text + ": it was a symbolic link, which an archiver flattened.")
		c.advise("restore the link: " + shellCommand("ln", "-sf", "--", text, path.Join(a.hostDir(provider{path: file, shipped: true}), path.Base(file))))
	case strings.HasPrefix(text, "version https://git-lfs"):
		c.note("It is a Git LFS pointer.")
		c.advise("fetch its content: git lfs pull")
	case strings.Contains(text, "GROUP") || strings.Contains(text, "INPUT"):
		c.note("It is a linker script, which only a linker can read.")
	}
	if missing.StandIn != nil {
		c.note("The search stops there, although " + a.objectName(missing.StandIn) + " would do.")
	}
	c.advise("replace " + a.display(file) + " with a sound copy")
}
