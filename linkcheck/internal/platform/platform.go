// Package platform finds what links on Linux only by ELF's rules, and so may not on Windows or macOS.
//
// Symbols come from the Linux objects. The listfiles and the sources are read as the other system would see them,
// and a problem is reported only if no branch that could run there would mend it.
package platform

import (
	"cmp"
	"context"
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/coff/deffile"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/objects"
	"linkgraph/linkcheck/internal/replay"
	"linkgraph/linkcheck/internal/skim"
	"linkgraph/linkcheck/internal/sourcescan"
	"linkgraph/linkcheck/internal/ternary"
)

type truth = ternary.Truth

const no, maybe, yes = ternary.No, ternary.Maybe, ternary.Yes

// Kind says which of ELF's rules a link relies on.
type Kind uint8

// The kinds of problem.
const (
	// Undefined: nothing on a library's own link line defines the symbol.
	Undefined Kind = iota
	// Cycle: likewise, and the library that does needs this one.
	Cycle
	// NotExported: the DLL that defines the symbol does not export it.
	NotExported
	// DataNotImported: a DLL's variable is used without dllimport.
	DataNotImported
	// LocalImport: the symbol is declared dllimport, and comes from no DLL.
	LocalImport
	// ForeignItem: the link has an option or a system library, in Name, that is not there.
	ForeignItem
)

// Problem is one symbol or item on which a link may fail.
type Problem struct {
	Kind Kind
	*replay.Failure
	Systems []*System
	// Provider defines the symbol. It is nil if nothing is known to.
	Provider *lookup.Provider
	// Library is the DLL or archive that the symbol comes from, and Declared where its user sees it declared, if anywhere.
	Library  *graph.Target
	Declared sourcescan.Declaration
	// ExportAllHelps is set if Library marks nothing, and WINDOWS_EXPORT_ALL_SYMBOLS would export the symbol.
	ExportAllHelps bool
	// Ring lists the libraries of a Cycle, each of which needs the next.
	Ring []*graph.Target
}

// Gap is a target of which not everything could be judged.
type Gap struct{ Target, Reason string }

// Result is what was found for all systems.
type Result struct {
	Problems []*Problem
	Gaps     []Gap
}

// port is the project on one system.
type port struct {
	*System
	lookup.Project
	listfiles *skim.Difference
	// sources reads as this system's compiler would, and onLinux as the tree's does.
	sources, onLinux *sourceReader

	closures map[*graph.Target]*closure
	contents map[*graph.Target]*contents
	images   map[*graph.Target]*image
	defFiles map[string]*deffile.File
	problems []*Problem
}

// Check judges the selected targets; nil selects all. read gives the text of a listfile.
func Check(ctx context.Context, project lookup.Project, read func(path string) (string, error), platforms []string, selected map[string]bool) (Result, error) {
	var result Result
	if len(platforms) == 0 {
		return result, nil
	}
	if project.Plan.ForWindows { // its verdicts for Windows are exact
		for _, link := range project.Links {
			if slices.Contains(platforms, MacOS) && (selected == nil || selected[link.Target.Name]) {
				result.Gaps = append(result.Gaps, Gap{link.Target.Name, "macOS is judged only from a Linux tree"})
			}
		}
		return result, nil
	}
	linux := linuxOf(project.Plan)
	reader, onLinux := skim.NewReader(ctx, project.Plan, read, linux.cmake), newSourceReader(project, linux, nil)
	for _, system := range systems {
		if !slices.Contains(platforms, system.Platform) {
			continue
		}
		p := &port{System: system, Project: project, listfiles: reader.Compare(ctx, system.cmake), onLinux: onLinux}
		p.sources = newSourceReader(project, system, p.listfiles)
		for _, link := range project.Links {
			if ctx.Err() != nil {
				return result, ctx.Err()
			}
			if reason := p.judge(link); reason != "" && (selected == nil || selected[link.Target.Name]) {
				result.Gaps = append(result.Gaps, Gap{link.Target.Name, reason})
			}
		}
		p.findCycles()
		result.Problems = append(result.Problems, p.problems...)
	}
	result.Problems = merge(slices.DeleteFunc(result.Problems, func(p *Problem) bool { return selected != nil && !selected[p.Link.Target.Name] }))
	return result, project.Err()
}

// judge finds a link's problems, and says why there may be more.
func (p *port) judge(link *replay.Link) (gap string) {
	target := link.Target
	if obstacle := p.listfiles.Obstacle(); obstacle != "" {
		return p.Title + ": " + obstacle
	} else if !p.listfiles.Saw(target.Name) {
		return "the commands that make it could not be followed"
	}
	if kind, is := p.kindOf(target); is == no || is == yes && !kind.IsLinked() {
		return ""
	} else if is == maybe {
		return "only running CMake there would tell if it is built"
	}
	p.foreignItems(link)
	im := p.image(target)
	p.undefined(link, im)
	if p.Platform == Windows {
		p.crossings(link, im)
	}
	switch {
	case im.lacksObjects:
		return objects.NotCompiled
	case im.closure.open || p.isOpaque(target):
		return "only running CMake there would tell what it links"
	case len(p.contentsOf(target).extras) > 0:
		return "some sources are compiled only there"
	}
	return ""
}

func (p *port) report(problem Problem) {
	problem.Systems = []*System{p.System}
	p.problems = append(p.problems, &problem)
}

// merge makes one problem of those that several systems have.
func merge(problems []*Problem) (merged []*Problem) {
	type key struct {
		kind         Kind
		link         *replay.Link
		user, symbol string
	}
	first := map[key]*Problem{}
	for _, problem := range problems {
		k := key{problem.Kind, problem.Link, problem.User.Path, cmp.Or(problem.Symbol, problem.Name)}
		if known := first[k]; known != nil {
			known.Systems = append(known.Systems, problem.Systems...)
		} else {
			first[k], merged = problem, append(merged, problem)
		}
	}
	return merged
}
