package replay

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/loader"
)

// loadFailures lists what keeps a program that links from starting.
func (c collector) loadFailures(link *Link) []*Failure {
	process := link.Process
	var found []*Failure
	add := func(problem linker.Problem, by *loader.Object) *Failure {
		found = append(found, &Failure{Problem: problem, Link: link, How: ByLoader, User: c.loadedUser(by), Process: process})
		return found[len(found)-1]
	}
	for _, missing := range process.Missing {
		at := slices.IndexFunc(missing.By, func(by *loader.Object) bool { return c.reallyNeeds(c.loadedUser(by), missing.Name) })
		if at < 0 {
			continue
		}
		f := add(linker.Problem{Kind: linker.NotFound, Name: missing.Name, Detail: missing.Fatal, Tried: placesTried(missing.Tried)}, missing.By[at])
		switch {
		case c.hostProvided(missing.Name):
			f.How = NeedsHost
		case process.Partial:
			f.Doubt = "not everything is compiled yet, and the link may drop the library as unused"
		case c.mayBeSupplied(link, missing):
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
		if len(process.Missing) > 0 && c.mayComeFromMissing(process, unresolved) {
			continue
		}
		f := add(linker.Problem{Kind: linker.Undefined, Symbol: unresolved.Symbol.Name, Version: unresolved.Symbol.Version}, unresolved.By)
		if unresolved.Symbol.Doubtful {
			f.Doubt = "link-time optimisation may remove the code that uses it"
		}
	}
	for _, f := range found {
		f.Doubt = cmp.Or(link.unmodelled(), f.Doubt)
	}
	return found
}

func (c collector) mayBeSupplied(link *Link, missing loader.Missing) bool {
	var candidates []string
	for _, place := range missing.Tried {
		if filepath.IsAbs(place.Dir) {
			candidates = append(candidates, filepath.Join(place.Dir, missing.Name))
		}
	}
	// Once the program is linked, the steps tied to it have had their chance.
	return !link.UpToDate && missing.Fatal == "" && (c.Objects.Steps.MayMake(link.Product, candidates) || c.Objects.Steps.MayEditRunPath())
}

func (c collector) mayComeFromMissing(process *loader.Process, unresolved loader.Unresolved) bool {
	return slices.ContainsFunc(process.Missing, func(missing loader.Missing) bool {
		file := c.Libraries.WithSONAME(missing.Name, c.loadedUser(missing.By[0]))
		return !c.hostProvided(missing.Name) || file == nil || file.Defines(unresolved.Symbol.Name)
	})
}

// reallyNeeds weeds out what an uncompiled target only seems to need, since its prediction lists
// every library on its line.
func (c collector) reallyNeeds(u User, soname string) bool {
	if !u.Module.Partial {
		return true
	}
	file := c.Libraries.WithSONAME(soname, u)
	if file == nil {
		return false
	}
	provider := c.TargetAt(file.Path)
	direct := slices.ContainsFunc(c.Plan.Graph.From(u.Target), func(e *graph.Edge) bool { return e.To == provider })
	return c.Builds(provider) && direct || len(c.Sources.Mentioned(u.Target, file)) > 0
}

func placesTried(places []loader.Place) []string {
	return lists.Distinct(places, func(place loader.Place) string {
		text := fmt.Sprintf("%s (%s)", place.Dir, place.Rule)
		if place.Skipped != "" {
			text += ": " + place.Skipped
		}
		return text
	})
}

func (c collector) loadedUser(object *loader.Object) User {
	path, _ := c.Locate(object.Path)
	return User{Path: path, Target: c.TargetAt(path), Module: object.Module}
}

// lateSanitizer returns the runtime if it is loaded too late, or nil.
func lateSanitizer(process *loader.Process) *loader.Object {
	at := slices.IndexFunc(process.Objects, func(o *loader.Object) bool {
		return strings.HasPrefix(o.Module.SONAME, "libasan.so") || strings.HasPrefix(o.Module.SONAME, "libclang_rt.asan")
	})
	if at <= 1 || process.Partial || process.Objects[at].Parent == nil || strings.Contains(os.Getenv("ASAN_OPTIONS"), "verify_asan_link_order") {
		return nil
	}
	return process.Objects[at]
}
