package report

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/linkcheck"
)

// mostReasons is how many reasons the summary gives for each kind of omission.
const mostReasons = 2

// briefly has one clause for each kind of omission, with its commonest reasons.
func briefly(omissions []linkcheck.Omission) []string {
	var clauses []string
	var kinds []linkcheck.OmissionKind
	byKind := map[linkcheck.OmissionKind][]linkcheck.Omission{}
	for _, o := range omissions {
		if o.Kind == linkcheck.OmittedLink && o.Reason == linkcheck.NotCompiled {
			clauses = append(clauses, count(len(o.Targets), "is", "are")+" not compiled yet, so not every symbol was checked")
			continue
		}
		if byKind[o.Kind] == nil {
			kinds = append(kinds, o.Kind)
		}
		byKind[o.Kind] = append(byKind[o.Kind], o)
	}
	for _, kind := range kinds {
		group := byKind[kind]
		slices.SortStableFunc(group, func(a, b linkcheck.Omission) int { return len(b.Targets) - len(a.Targets) })
		var names, reasons []string
		for _, o := range group {
			names, reasons = append(names, namesOf(o)...), append(reasons, o.Reason)
		}
		if kind == linkcheck.OmittedScript {
			clauses = append(clauses, whatIsOmitted(kind, names))
			continue
		}
		lister := "`check -v`"
		if kind == linkcheck.OmittedConsumer || kind == linkcheck.OmittedHeaders {
			lister = "-v"
		}
		if more := len(reasons) - mostReasons; more > 0 {
			reasons = append(reasons[:mostReasons], count(more, "more reason", "more reasons")+", which "+lister+" lists")
		}
		clauses = append(clauses, fmt.Sprintf("%s (%s)", whatIsOmitted(kind, names), strings.Join(reasons, "; ")))
	}
	return clauses
}

func whatIsOmitted(kind linkcheck.OmissionKind, names []string) string {
	n := len(names)
	switch kind {
	case linkcheck.OmittedLink:
		return "whether " + count(n, "links", "link") + " is unknown"
	case linkcheck.OmittedLoad:
		return "whether " + count(n, "starts", "start") + " is unknown"
	case linkcheck.OmittedListfiles:
		return "the present listfiles were not judged"
	case linkcheck.OmittedConsumer:
		return "whether " + count(n, "consumer works", "consumers work") + " is unknown"
	case linkcheck.OmittedScript:
		return count(n, "install script was", "install scripts were") + " not looked at: " + someNames(names, 3)
	case linkcheck.OmittedHeaders:
		return count(n, "header was", "headers were") + " not fully read"
	case linkcheck.OmittedFolder:
		return count(n, "folder was", "folders were") + " left out: " + someNames(names, 3)
	case linkcheck.OmittedPlatform:
		return "--platform could not judge all of " + count(len(slices.Compact(slices.Sorted(slices.Values(names)))), "target", "targets")
	case linkcheck.OmittedTidy:
		return "--tidy left out " + count(n, "target", "targets")
	}
	return count(n, "other tree was", "other trees were") + " left out: " + someNames(names, 3)
}

func namesOf(o linkcheck.Omission) []string {
	if len(o.Targets) > 0 {
		return o.Targets
	}
	return o.Trees
}

func someNames(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

var omittedPart = map[linkcheck.OmissionKind]string{
	linkcheck.OmittedLink: "the link of", linkcheck.OmittedLoad: "the start of", linkcheck.OmittedTree: "the tree",
	linkcheck.OmittedListfiles: "the present listfiles of", linkcheck.OmittedTidy: "the need for the edges of",
	linkcheck.OmittedConsumer: "the use of", linkcheck.OmittedScript: "the install script at", linkcheck.OmittedHeaders: "the declarations of",
	linkcheck.OmittedFolder: "the folder", linkcheck.OmittedPlatform: "the link on another platform of",
}

// NotJudged puts an omission in one line, with at most so many names.
func NotJudged(o linkcheck.Omission, mostNames int) string {
	if o.Kind == linkcheck.OmittedConfiguration {
		return fmt.Sprintf("not judged: %s (%s)", someNames(o.Configurations, mostNames), o.Reason)
	}
	if len(o.Configurations) > 0 {
		o.Reason += "; in " + someNames(o.Configurations, mostNames)
	}
	return fmt.Sprintf("not judged: %s %s (%s)", omittedPart[o.Kind], someNames(namesOf(o), mostNames), o.Reason)
}

// NotJudgedBriefly is the part of the summary that says what was not judged. It is empty if all was.
func NotJudgedBriefly(omissions []linkcheck.Omission) string {
	if len(omissions) == 0 {
		return ""
	}
	return "not every target was judged: " + strings.Join(briefly(omissions), "; ")
}
