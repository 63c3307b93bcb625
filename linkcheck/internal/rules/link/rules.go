// Package link explains the failures of a build tree. The replay says what fails; each rule here recognises one cause,
// names the line at fault and proposes changes.
package link

import (
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/rules/load"
)

// rule is one cause of failure.
type rule struct {
	*diag.Rule
	// diagnose returns nil if the failure has another cause.
	diagnose func(*pass, *failure) *cause
}

// rules is in the order tried. The first that recognises a failure explains it, so the specific come
// before the general. A rule may have several causes, since baselines and settings know a finding by its rule.
var rules = []rule{
	notAnalysed, dllNotBeside, rejectedOption, misspeltTarget, libraryNotFound, unusableInput, sharedInStatic,
	duplicateSymbol, nonPIC, protectedSymbol, dataOutOfRange, versionScript, {load.MissingLibrary.Check, diagnoseNoSONAME},
	fromLoad(load.MissingInterpreter), fromLoad(load.HostDriver), fromLoad(load.MissingLibrary), fromLoad(load.UnusableLibrary),
	fromLoad(load.StubLoaded), fromLoad(load.SanitizerOrder), fromLoad(load.PackedRelocations),
	// The rest explain a symbol with no definition in reach.
	{undefinedSymbol.Rule, diagnoseEntryPoint}, dllimportMismatch, {undefinedSymbol.Rule, diagnoseWeakExternal},
	neededNotFound, unreadableLTO, {unreadableLTO.Rule, diagnoseUnindexed}, asNeededDropped, archiveCycle, archiveOrder, hiddenSymbol,
	fromLoad(load.MissingVersion), symbolVersion, fromLoad(load.WrongCopy), wrongCopy,
	missingRuntime, objectLibrary, wrapperDropsMembers, privateDependency, importedInterface,
	{missingEdge.Rule, diagnoseWindowsLibrary}, missingEdge, {signatureMismatch.Rule, diagnoseConvention},
	missingRTTI, fortranName, externC, cxxABI, {unlistedSource.Rule, diagnoseLanguage}, unlistedSource,
	{signatureMismatch.Rule, diagnoseDebugContainers}, {signatureMismatch.Rule, diagnoseOtherInstances},
	{signatureMismatch.Rule, diagnoseMacroSignature}, signatureMismatch,
	{undefinedSymbol.Rule, diagnoseDeviceLink}, {undefinedSymbol.Rule, diagnoseMoc}, {undefinedSymbol.Rule, diagnoseTemplate},
	{undefinedSymbol.Rule, diagnoseMacros}, {undefinedSymbol.Rule, diagnoseListedExport},
	undefinedSymbol,
}

// Rules describes the rules. Some come twice.
func Rules() []*diag.Rule {
	all := []*diag.Rule{compileError, copiedState, load.Underlinked.Check}
	for _, r := range rules {
		all = append(all, r.Rule)
	}
	for _, r := range platformRules {
		all = append(all, r.Rule)
	}
	return all
}

// cause is a rule's claim on a failure. Failures with the same key make one finding.
type cause struct {
	key      string
	describe func(group) diagnostic
}

func keyOf(parts ...string) string { return strings.Join(parts, "\x00") }

// diagnostic is what a rule has to say about a group of failures.
type diagnostic struct {
	// reason completes the headline "app will not link with GNU ld: ...". It may be empty.
	reason string
	// effect, if set, replaces the "will link but not start" of a load failure.
	effect    string
	at        lookup.Blame
	notes     []string
	libraries []string
	searched  []string
	related   []relation
	places    []finding.Related // outside the listfiles
	fixes     []fix
	written   []finding.Fix // follow fixes, in a finding for another platform
}

type relation struct {
	message string
	Stack   graph.Stack
}

// fix is one way to repair a cause. With no changes it is advice for a person.
type fix struct {
	title   string
	changes []patch.Change
}

func newFix(title string, changes ...patch.Change) fix {
	return fix{title: title, changes: changes}
}
