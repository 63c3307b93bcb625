package audit

import (
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/prose"
)

var dlopenNotFound = &Rule{
	Name:    "dlopen-not-found",
	Summary: "A library that a file opens at run time is not on that file's search path.",
	Explanation: `Tools that follow DT_NEEDED miss these libraries, and the program often falls back on a slow path in
silence. A name that .note.dlopen declares is an error if required, a warning if recommended and a note if
suggested. A name that is only a string in a file that calls dlopen is a warning.`,
	check: func(a *auditor, r reporter) {
		for _, failed := range a.unopened {
			if !slices.ContainsFunc(failed.names, a.hostProvides) {
				reportUnopened(r, failed)
			}
		}
	},
}

var prioritySeverity = map[string]finding.Severity{
	required: finding.Error, recommended: finding.Warning, suggested: finding.Note, inferred: finding.Warning,
}

func reportUnopened(r reporter, failed failedRequest) {
	s, caller := failed.scene, r.fileName(failed.caller)
	name, p := r.providerFor(failed.request, failed.caller)
	if s.foreign && !r.options.SelfContained && (p == nil || !p.shipped) {
		return
	}
	severity := prioritySeverity[failed.priority]
	if severity == finding.Error && (s.kind == opened && !s.certain || s.foreign && !r.options.SelfContained) {
		severity = finding.Warning
	}
	// With no copy in sight there is nothing to say of each name, so a file's guesses make one finding.
	key, guess := failed.priority+stemOf(name), failed.priority == inferred && p == nil
	if guess {
		key = strings.Join(r.guesses(failed.caller), " ")
	}
	c, isNew := r.cause(severity, key)
	if c.files.has[caller] && c.libraries.has[name] {
		return
	}
	c.files.add(caller)
	c.users.add(caller)
	c.libraries.add(failed.names...)
	if isNew {
		c.effect, c.reason = "may lose a feature", "dlopen will not find "+strings.Join(failed.names, " or ")
		if severity == finding.Error {
			c.effect = "will fail"
		}
		c.lead = func(c *cause) string { return failed.evidence() + placesNote(c) }
	}
	if guess && len(r.guesses(failed.caller)) > 1 {
		c.reason = "dlopen will not find " + prose.List(r.guesses(failed.caller), 6)
	}
	opener := s.Opener(failed.caller)
	if missing := s.Explain(opener, name); missing.Fatal != "" {
		r.explainUnusable(c, missing)
	} else {
		r.explainAbsence(c, s, opener, missing)
	}
}

// guesses gives the best name of each inferred request of a caller for which there is no known copy.
func (a *auditor) guesses(caller *loader.Object) []string {
	if a.guessed == nil {
		a.guessed = map[*loader.Object][]string{}
		for _, failed := range a.unopened {
			if failed.priority != inferred || slices.ContainsFunc(failed.names, a.hostProvides) {
				continue
			}
			if name, p := a.providerFor(failed.request, failed.caller); p == nil {
				a.guessed[failed.caller] = append(a.guessed[failed.caller], name)
			}
		}
	}
	return a.guessed[caller]
}

func (r request) evidence() string {
	switch {
	case r.priority == inferred:
		return "This is inferred from strings in a file that calls dlopen."
	case r.feature != "":
		return ".note.dlopen declares it " + r.priority + ", for " + r.feature + "."
	}
	return ".note.dlopen declares it " + r.priority + "."
}
