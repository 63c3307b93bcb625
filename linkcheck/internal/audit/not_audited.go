package audit

import (
	"errors"
	"io/fs"
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/rules/load"
)

var notAudited = rule{load.NotJudged.Audit, func(r reporter) {
	native := slices.ContainsFunc(r.loads.contexts, func(s *loadContext) bool { return !s.foreign })
	for _, s := range r.loads.contexts {
		if s.foreign && s.kind != opened {
			reportForeign(r, s, native)
		}
	}
	for _, file := range r.unreadable {
		if _, damaged := errors.AsType[*objfile.DamagedError](file.err); !damaged {
			reportUnread(r, file.path, file.err)
		}
	}
	for _, file := range r.skipped {
		severity, reason := whySkipped(r, file)
		c, _ := r.cause(severity, reason)
		c.effect, c.Reason = "", "skipped, as "+reason
		c.Files.Add(r.display(file.path))
	}
	for _, b := range r.binaries {
		if b.requests.err != nil {
			reportUnread(r, b.path, b.requests.err)
		}
	}
}}

func whySkipped(r reporter, file unopened) (finding.Severity, string) {
	switch {
	case file.refusal != "":
		return finding.Warning, file.refusal
	case file.content == artifact.Nested && r.Packed():
		return finding.Note, "an archive inside an archive is not opened"
	case file.content == artifact.Nested:
		return finding.Note, "an archive among other files is opened only if it is named"
	}
	system := map[artifact.Content]string{artifact.ELF: "Linux", artifact.PE: "Windows", artifact.MachO: "macOS"}[file.content]
	return finding.Note, "a file for " + system + " among those for another system is judged only if it is named"
}

func reportForeign(r reporter, s *loadContext, besideNative bool) {
	severity := finding.Warning
	if r.options.rootIsTarget && !besideNative {
		return // see target-mismatch
	}
	// A policy has said what that system has.
	if r.confined && len(r.policies) > 0 || besideNative && (!r.closed || s.kind != program && !isExtension(s.file)) {
		severity = finding.Note
	}
	system := s.system()
	c, _ := r.cause(severity, system)
	c.effect, c.Reason = load.NotJudged.Effect, "there is no loader here for "+system
	c.Files.Add(r.display(s.file.path))
	c.Libraries.Add(s.MissingInterpreter)
	for _, missing := range s.Missing {
		if r.leftToSystem(s, &missing) {
			c.Libraries.Add(missing.Name)
		}
	}
	if !r.closed {
		c.Advice.Add("give that system's files with --root DIR")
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
	c.effect, c.Reason = load.NotJudged.Effect, reason
	c.Files.Add(r.display(file))
}
