package audit

import (
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/prose"
	"linkgraph/linkcheck/internal/rules/load"
)

var dlopenNotFound = rule{&diag.Rule{
	Name:    "dlopen-not-found",
	Command: diag.Audit,
	Summary: "A library that a file opens at run time is not on that file's search path.",
	Explanation: `Tools that follow DT_NEEDED miss these libraries, and the program often falls back on a slow path in
silence. A name that .note.dlopen declares is an error if required, a warning if recommended and a note if
suggested. A name that is only a string in a file that calls dlopen is a warning, or a note if it is optional by its
nature.`,
}, func(r reporter) {
	for _, failed := range r.loads.unopened {
		if !slices.ContainsFunc(failed.names, r.leftToHost) && (r.closed || !slices.ContainsFunc(failed.names, r.promised)) {
			reportUnopened(r, failed)
		}
	}
}}

var prioritySeverity = map[string]finding.Severity{
	required: finding.Error, recommended: finding.Warning, suggested: finding.Note, inferred: finding.Warning,
}

func reportUnopened(r reporter, failed failedRequest) {
	s, caller := failed.in, r.fileName(failed.caller)
	name, p := r.host.providers.forRequest(failed.request, failed.caller)
	if s.foreign && !r.confined && (p == nil || p.Outside) {
		return
	}
	severity := prioritySeverity[failed.priority]
	if severity == finding.Error && (s.kind == opened && !s.certain || s.foreign && !r.confined) {
		severity = finding.Warning
	}
	if why := r.whyOptional(failed, name, p); why != "" {
		c, _ := r.cause(finding.Note, why)
		c.Files.Add(caller)
		c.Libraries.Add(failed.names...)
		c.Reason = "dlopen will not find " + prose.List(c.Libraries.Names, 6)
		c.Note(why)
		return
	}
	// With no copy in sight there is nothing to say of each name, so a file's guesses make one finding.
	key, guess := failed.priority+load.Stem(name), failed.priority == inferred && p == nil
	if guess {
		key = strings.Join(r.guesses(failed.caller), " ")
	}
	c, isNew := r.cause(severity, key)
	if c.Files.Has(caller) && c.Libraries.Has(name) {
		return
	}
	c.Files.Add(caller)
	c.Users.Add(caller)
	c.Libraries.Add(failed.names...)
	if isNew {
		c.effect, c.Reason = "may lose a feature", "dlopen will not find "+strings.Join(failed.names, " or ")
		if severity == finding.Error {
			c.effect = "will fail"
		}
		c.Lead = func(d *load.Diagnostic) string { return failed.evidence() + d.PlacesNote() }
	}
	if guess && len(r.guesses(failed.caller)) > 1 {
		c.Reason = "dlopen will not find " + prose.List(r.guesses(failed.caller), 6)
	}
	opener := s.Opener(failed.caller)
	missing := s.Explain(opener, name)
	r.host.optional = failed.priority != required
	defer func() { r.host.optional = false }()
	f := loader.Failure{Kind: loader.NotFound, Process: s.Process, Name: name, By: opener, Missing: &missing}
	if missing.Fatal != "" {
		f.Kind = loader.Unusable
		load.ExplainUnusable(&c.Diagnostic, r.host, f)
	} else {
		load.ExplainMissing(&c.Diagnostic, r.host, f)
	}
}

// guesses gives the best name of each inferred request of a caller for which there is no known copy.
func (p *pass) guesses(caller *loader.Object) []string {
	if p.guessed == nil {
		p.guessed = map[*loader.Object][]string{}
		for _, failed := range p.loads.unopened {
			if failed.priority != inferred || slices.ContainsFunc(failed.names, p.leftToHost) {
				continue
			}
			if name, known := p.host.providers.forRequest(failed.request, failed.caller); known == nil && p.whyOptional(failed, name, nil) == "" {
				p.guessed[failed.caller] = append(p.guessed[failed.caller], name)
			}
		}
	}
	return p.guessed[caller]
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
