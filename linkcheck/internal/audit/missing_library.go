package audit

import (
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/loader"
)

var missingLibrary = &Rule{
	Name:    "missing-library",
	Summary: "The loader will not find a library in DT_NEEDED.",
	Explanation: `The loader names only the first library that it cannot find; this rule names them all. If a copy is
in the artifact or under --search, the finding says why the loader does not see it, and the audit goes on
through that copy's own needs. For a library that no shipped program loads it is a warning, since an
unknown host may have the file loaded already.`,
	check: func(a *auditor, r reporter) {
		for _, s := range a.scenes {
			for _, missing := range s.Missing {
				if missing.Fatal == "" && !a.hostProvides(missing.Name) && !a.leftToSystem(s, missing) {
					reportMissing(r, s, missing)
				}
			}
		}
	},
}

// leftToSystem reports whether a library would come with a system that is not there to be read.
func (a *auditor) leftToSystem(s *scene, missing loader.Missing) bool {
	if s.NoLoader && loader.IsCoreRuntime(missing.Name) {
		return true
	}
	return s.foreign && !a.options.SelfContained && (missing.StandIn == nil || a.memberOf(missing.StandIn) == nil)
}

// gravity says how sure it is that a missing library breaks a scene, and if it is not, why.
func (a *auditor) gravity(s *scene, missing loader.Missing) (finding.Severity, string) {
	shipped := missing.StandIn != nil && a.memberOf(missing.StandIn) != nil
	switch {
	case s.foreign && !a.options.SelfContained:
		return finding.Warning, "The system that it is built for may have a copy."
	case s.kind == plugin && isExtension(s.file) && (!s.certain || isInterpreterLibrary(missing.Name)):
		if excuse := a.extensionExcuse(s, missing); excuse != "" {
			return finding.Warning, excuse
		}
		return finding.Error, ""
	case s.kind == plugin && (!s.certain || shipped && !s.file.named):
		return finding.Warning, "No program here loads " + a.display(s.file.path) + "; one that does may supply the library."
	case s.kind == opened && a.options.SelfContained && !shipped && a.memberOf(s.entry) != nil:
		return finding.Error, ""
	case !shipped && !a.options.SelfContained && a.reachesIntoRequirement(s):
		return finding.Warning, "The run path leads out of the wheel, to where a package that it requires may supply it."
	}
	return s.severity(), ""
}

func reportMissing(r reporter, s *scene, missing loader.Missing) {
	severity, doubt := r.gravity(s, missing)
	// A library that stops a program and is nowhere to be had is the same fault for a plugin.
	if missing.StandIn == nil && s.kind == plugin && !s.foreign && r.causes.byKey[causeKey{r.rule, finding.Error, missing.Name}] != nil {
		severity = finding.Error
	}
	known := 0
	if c := r.causes.byKey[causeKey{r.rule, severity, missing.Name}]; c != nil {
		known = len(c.users.names)
	}
	c, isNew := r.failure(s, severity, missing.Name, missing.By...)
	if isNew {
		c.reason = missing.Name + " is not found"
		if r.options.SelfContained && (missing.StandIn == nil || r.memberOf(missing.StandIn) == nil) {
			c.reason = missing.Name + " is not in the artifact"
		}
		c.lead = func(c *cause) string {
			if slices.Equal(c.users.names, c.files.names) {
				return placesNote(c)
			}
			return subjectsWithVerb(c.users.names, "need") + " it." + placesNote(c)
		}
		c.libraries.add(missing.Name)
	}
	for _, by := range missing.By {
		if slices.Contains(c.users.names[known:], r.objectName(by)) {
			r.explainAbsence(c, s, by, missing)
			if missing.StandIn != nil {
				c.symbols.add(importsFrom(by.Module, missing.StandIn.Module)...)
			}
		}
	}
	for _, unresolved := range s.Unresolved {
		if missing.StandIn == nil && slices.Contains(missing.By, unresolved.By) && s.mayDefine(missing.Name, unresolved) {
			c.symbols.add(unresolved.Symbol.Name)
		}
	}
	if isNew {
		c.note(doubt)
	}
}
