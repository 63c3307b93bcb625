package audit

import (
	"io/fs"
	"path"
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/prose"
)

var secureMode = rule{&diag.Rule{
	Name:    "secure-mode",
	Command: diag.Audit,
	Summary: "A program that gains privileges finds a library only by means that the loader then distrusts.",
	Explanation: `For a set-user-ID or set-group-ID program, or one with file capabilities, the loader ignores LD_LIBRARY_PATH,
and $ORIGIN in the program's own run path unless that leads into a default directory. It is a warning, since the
program gains nothing, and so starts, when its owner runs it.`,
}, func(r reporter) {
	for _, s := range r.loads.contexts {
		if s.kind != program || !slices.ContainsFunc(s.Objects, func(o *loader.Object) bool { return o.Found.Owner != nil || o.Found.Rule == loader.LibraryPath }) {
			continue
		}
		if privilege := r.privilegeOf(s.file); privilege != "" {
			reportDistrusted(r, s, privilege)
		}
	}
}}

func (inv *inventory) privilegeOf(b *binary) string {
	switch access, _ := inv.AccessOf(b.path); {
	case access.Mode&fs.ModeSetuid != 0:
		return "is set-user-ID"
	case access.Mode&fs.ModeSetgid != 0:
		return "is set-group-ID"
	case access.Capable:
		return "has file capabilities"
	}
	return ""
}

func reportDistrusted(r reporter, s *loadContext, privilege string) {
	secure, err := r.loads.model.LoadSecure(s.file.path)
	if err != nil {
		return
	}
	for _, missing := range secure.Missing {
		found := s.Loaded(missing.Name)
		if found == nil || s.lacks(missing.Name) {
			continue
		}
		c, _ := r.failure(s, finding.Warning, s.file.path)
		c.Libraries.Add(missing.Name)
		c.Reason = "it " + privilege + ", so the loader will not find " + prose.List(c.Libraries.Names, 3)
		c.Note("In secure mode the loader ignores LD_LIBRARY_PATH and the program's $ORIGIN.")
		dir := r.realPath(path.Dir(found.Path))
		if b := r.binaryOf(missing.By[0]); b != nil && !r.options.SelfContained && (!r.Packed() && !r.closed || r.Top == "/") {
			r.host.runPaths.edit(&c.Diagnostic, b).first.Add(dir)
		} else {
			c.Advice.Add("give it the absolute run path of where it is installed, or link the library statically")
		}
	}
}
