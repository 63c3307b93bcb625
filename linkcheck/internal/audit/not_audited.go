package audit

import (
	"errors"
	"io/fs"
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/objfile"
)

var notAudited = &Rule{
	Name:    "not-audited",
	Summary: "A file could not be judged in full.",
	Explanation: `A file for another CPU or C library needs that system's libraries, which --root supplies; without them
only what the artifact itself holds is checked. That is a note if it is shipped beside files that could be
judged, and otherwise a warning. So is a file that may not be read, or whose .note.dlopen is malformed.`,
	check: func(a *auditor, r reporter) {
		native := slices.ContainsFunc(a.scenes, func(s *scene) bool { return !s.foreign })
		for _, s := range a.scenes {
			if s.foreign && s.kind != opened {
				reportForeign(r, s, native)
			}
		}
		for _, file := range a.unreadable {
			if _, damaged := errors.AsType[*objfile.DamagedError](file.err); !damaged {
				reportUnread(r, file.path, file.err)
			}
		}
		for _, m := range a.members {
			if m.requests.err != nil {
				reportUnread(r, m.path, m.requests.err)
			}
		}
	},
}

func reportForeign(r reporter, s *scene, besideNative bool) {
	severity := finding.Warning
	if besideNative && (!r.closed || s.kind != program && !isExtension(s.file)) {
		severity = finding.Note
	}
	system := s.entry.Module.Arch.String()
	if s.Musl() {
		system += " with musl"
	}
	c, _ := r.cause(severity, system)
	c.effect, c.reason = "could not be judged in full", "there is no loader here for "+system
	c.files.add(r.display(s.file.path))
	c.libraries.add(s.MissingInterpreter)
	for _, missing := range s.Missing {
		if r.leftToSystem(s, missing) {
			c.libraries.add(missing.Name)
		}
	}
	if !r.closed {
		c.advise("give that system's files with --root DIR")
	}
}

func reportUnread(r reporter, file string, err error) {
	reason := err.Error()
	if damaged, ok := errors.AsType[*objfile.DamagedError](err); ok {
		reason = damaged.Cause
	} else if failed, ok := errors.AsType[*fs.PathError](err); ok {
		reason = failed.Err.Error()
	}
	c, _ := r.cause(finding.Warning, reason)
	c.effect, c.reason = "could not be judged in full", reason
	c.files.add(r.display(file))
}
