package audit

// Rule is one kind of finding.
type Rule struct {
	Name    string
	Summary string
	// Explanation is one paragraph. Its line breaks mean nothing.
	Explanation string
	check       func(*auditor, reporter)
}

// All lists the rules in the order run. Those about run paths come after the failures that a run path
// may have caused, and keep quiet about what those have explained.
var All = []*Rule{
	missingInterpreter, missingLibrary, unusableLibrary, shadowedLibrary, missingVersion, missingSymbol, pluginSymbol,
	dlopenNotFound, dlopenRefused, needsDriver, stubLoaded, foundByAccident, installRPathLost, badRunPath,
	damagedFile, notAudited,
}

// IsAbsence reports whether a rule is about a library that is not found.
func IsAbsence(rule string) bool { return rule == missingLibrary.Name || rule == dlopenNotFound.Name }
