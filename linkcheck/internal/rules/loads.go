package rules

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/replay"
)

// loadFailures lists what keeps a program that links from starting.
func (q *inquiry) loadFailures(link *replay.Link) []*failure {
	process := link.Process
	var found []*failure
	add := func(problem linker.Problem, by *loader.Object) *failure {
		found = append(found, &failure{Problem: problem, link: link, stage: byLoader, user: q.loadedUser(by), process: process})
		return found[len(found)-1]
	}
	for _, missing := range process.Missing {
		at := slices.IndexFunc(missing.By, func(by *loader.Object) bool { return q.reallyNeeds(q.loadedUser(by), missing.Name) })
		if at < 0 {
			continue
		}
		f := add(linker.Problem{Kind: linker.NotFound, Name: missing.Name, Detail: missing.Fatal, Tried: placesTried(missing.Tried)}, missing.By[at])
		switch {
		case q.HostProvided(missing.Name):
			f.stage = byHost
		case process.Partial:
			f.Doubt = "not everything is compiled yet, and the link may drop the library as unused"
		case q.mayBeSupplied(link, missing):
			f.Doubt = "a custom build step may put the library where the loader looks"
		}
	}
	if runtime := lateSanitizer(process); runtime != nil {
		add(linker.Problem{Kind: linker.BadInput, Name: runtime.Module.SONAME}, runtime.Parent)
	}
	for _, version := range process.Versions {
		for _, symbol := range version.Symbols {
			add(linker.Problem{Kind: linker.Undefined, Symbol: symbol, Version: version.Version}, version.By)
		}
	}
	for _, unresolved := range process.Unresolved {
		// A library that is missing may be the provider.
		if len(process.Missing) > 0 && q.mayComeFromMissing(process, unresolved) {
			continue
		}
		f := add(linker.Problem{Kind: linker.Undefined, Symbol: unresolved.Symbol.Name, Version: unresolved.Symbol.Version}, unresolved.By)
		if unresolved.Symbol.Doubtful {
			f.Doubt = "link-time optimisation may remove the code that uses it"
		}
	}
	if link.Troubled != nil && len(link.Troubled.Unmodelled) > 0 {
		for _, f := range found {
			f.Doubt = "linkgraph does not model " + link.Troubled.Unmodelled[0]
		}
	}
	return found
}

func (q *inquiry) mayBeSupplied(link *replay.Link, missing loader.Missing) bool {
	var candidates []string
	for _, place := range missing.Tried {
		if filepath.IsAbs(place.Dir) {
			candidates = append(candidates, filepath.Join(place.Dir, missing.Name))
		}
	}
	// Once the program is linked, the steps tied to it have had their chance.
	return !link.UpToDate && missing.Fatal == "" && (q.MayAppear(link, candidates) || slices.ContainsFunc(q.Plan.Calls, editsRunPath))
}

var runPathTool = regexp.MustCompile(`(?i)patchelf|chrpath|rpath`)

func editsRunPath(call build.Call) bool {
	return strings.HasPrefix(call.Stack[0].Command, "add_custom_") && slices.ContainsFunc(call.Args, runPathTool.MatchString)
}

func (q *inquiry) mayComeFromMissing(process *loader.Process, unresolved loader.Unresolved) bool {
	return slices.ContainsFunc(process.Missing, func(missing loader.Missing) bool {
		file := q.withSONAME(missing.Name, q.loadedUser(missing.By[0]))
		return !q.HostProvided(missing.Name) || file == nil || file.Defines(unresolved.Symbol.Name)
	})
}

// reallyNeeds weeds out what an uncompiled target only seems to need, since its prediction lists
// every library on its line.
func (q *inquiry) reallyNeeds(u user, soname string) bool {
	if !u.shared.Partial {
		return true
	}
	file := q.withSONAME(soname, u)
	if file == nil {
		return false
	}
	provider := q.TargetAt(file.Path)
	direct := slices.ContainsFunc(q.graph.From(u.target), func(e *graph.Edge) bool { return e.To == provider })
	return q.builds(provider) && direct || len(q.mentioned(u.target, file)) > 0
}

func placesTried(places []loader.Place) []string {
	return distinct(places, func(place loader.Place) string {
		text := fmt.Sprintf("%s (%s)", place.Dir, place.Rule)
		if place.Skipped != "" {
			text += ": " + place.Skipped
		}
		return text
	})
}
