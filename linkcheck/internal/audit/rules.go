package audit

import (
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/rules/load"
)

// rule is one kind of finding, with the search for it.
type rule struct {
	*diag.Rule
	check func(reporter)
}

// rules is in the order run. A failure goes to the first rule that recognises it. Those about run paths
// come after the failures that a run path may have caused, and keep quiet about what those have explained.
var rules = []rule{
	targetMismatch, entryPoint, shared(load.MissingInterpreter), shared(load.MissingLibrary), shared(load.UnusableLibrary), shared(load.WrongCopy),
	shared(load.MissingVersion), missingSymbol, pluginSymbol, shared(load.SanitizerOrder), shared(load.PackedRelocations),
	missingInit, secureMode, cpuLevel, hostClash, notMovable,
	dlopenNotFound, dlopenRefused, needsDriver, stubLoaded, foundByAccident, installRPathLost, badRunPath,
	damagedFile, notAudited,
}

func shared(of *load.Rule) rule { return rule{of.Audit, func(r reporter) { r.reportShared(of) }} }

// Rules describes the rules.
func Rules() []*diag.Rule {
	var all []*diag.Rule
	for _, r := range rules {
		all = append(all, r.Rule)
	}
	for _, f := range formats {
		all = append(all, f.rules...)
	}
	return all
}

// IsAbsence reports whether a rule is about a library that is not found.
func IsAbsence(rule string) bool {
	return rule == load.MissingLibrary.Audit.Name || rule == dlopenNotFound.Name
}

// IsAboutPaths reports whether a finding is one that right run paths and links end.
func IsAboutPaths(found finding.Finding) bool {
	setsRunPath := len(found.Fixes) > 0 && (strings.Contains(found.Fixes[0].Title, "patchelf") || strings.Contains(found.Fixes[0].Title, ": ln "))
	return found.Rule == notMovable.Name || found.Rule == badRunPath.Name || found.Rule == foundByAccident.Name || IsAbsence(found.Rule) && setsRunPath
}
