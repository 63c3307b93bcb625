// Package query answers why and explain: how a name stands to a link, and who provides its symbols.
package query

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/replay"
)

// Answer is linkcheck.Answer, which documents it. It holds no mapped memory.
type Answer struct {
	Kind, Name, Status string
	Summary            string
	Chain              graph.Path
	Origin             graph.Stack
	Symbols            []string
	References         []Pulled
	Notes              []string
}

// Pulled says that From's use of Symbol brings in To.
type Pulled struct{ From, Symbol, To string }

const (
	inLink    = "in"
	notInLink = "out"
	byNeeded  = "indirect"
	undecided = "unknown"
)

// question is about the link of one target.
type question struct {
	lookup.Project
	root *graph.Target
	link *replay.Link // nil for a target that is not linked
	// ld is nil too if the link cannot be replayed.
	ld *linker.Link
}

// Why says how a name stands to a target's link, once for each thing that the name can mean. If it
// means nothing, Why returns the nearest names that do.
func Why(project lookup.Project, target *graph.Target, name string) (answers []Answer, nearest []string) {
	q := question{Project: project, root: target, link: project.LinkOf(target)}
	q.ld = q.link.Replay()
	for _, ask := range []func(string) []Answer{q.aboutTarget, q.aboutLibrary, q.aboutFlag, q.aboutSymbol, q.aboutUnlinked} {
		if answers = ask(name); len(answers) > 0 {
			break
		}
	}
	if len(answers) == 0 {
		if nearest = q.nearest(name); !q.isPartial() {
			return nil, objfile.Owned(nearest)
		}
		answers = []Answer{{Kind: "symbol", Name: name, Status: undecided, Summary: fmt.Sprintf(
			"%s is no target, library or flag of %s; whether it is a symbol there is unknown", name, target.Name)}}
		if len(nearest) > 0 {
			answers[0].Notes = []string{"The nearest known names are: " + strings.Join(nearest, ", ") + "."}
		}
	}
	for i := range answers {
		a := &answers[i]
		if a.Kind != "flag" {
			a.Notes = append(a.Notes, q.limits()...)
		}
		a.Name, a.Symbols, a.Notes = strings.Clone(a.Name), objfile.Owned(lists.Sorted(a.Symbols)), objfile.Owned(a.Notes)
		for j, r := range a.References {
			a.References[j] = Pulled{strings.Clone(r.From), strings.Clone(r.Symbol), strings.Clone(r.To)}
		}
	}
	return answers, nil
}

// isPartial reports whether the link may hold symbols that cannot be seen yet.
func (q question) isPartial() bool {
	if q.link != nil {
		return q.ld == nil || q.ld.Partial
	}
	return q.Builds(q.root) && len(q.Sources.Uncompiled(q.root)) > 0
}

func (q question) limits() []string {
	var notes []string
	switch {
	case q.link == nil:
		notes = append(notes, q.root.Name+" is not linked itself, so this is read from its edges and objects alone.")
	case q.ld == nil:
		return []string{"The link cannot be replayed, so its symbols are unknown: " + q.link.Unanalysed + q.link.Refused}
	}
	if q.isPartial() {
		notes = append(notes, "Not every source is compiled, so the symbols are not all known.")
	}
	for _, product := range q.Prerequisites(q.root) {
		if edited := q.Objects.Edited(product); edited != "" {
			return append(notes, edited+", so the symbols may be out of date.")
		}
	}
	return notes
}

// route returns the chain that brings an item in, or else the one that comes nearest to doing so.
func (q question) route(item *graph.Target) graph.Path {
	if item == nil || item == q.root {
		return nil
	}
	if q.Routes.Closure(q.root).Has(item) {
		return q.Routes.Closure(q.root).Path(item)
	}
	return q.Routes.Path(q.root, item)
}

func (q question) inputsWhere(match func(*linker.Input) bool) []*linker.Input {
	return slices.DeleteFunc(slices.Clone(q.link.Inputs()), func(in *linker.Input) bool { return !match(in) })
}

// placeName names a source file with its target, or else a file or member.
func (q question) placeName(place linker.Place) string {
	u := q.UserAt(place)
	if u.Object != nil && q.Builds(u.Target) {
		return q.UserName(u) + " (" + u.Target.Name + ")"
	}
	return q.UserName(u)
}

// pullChain returns the references that lead from the link line to an archive's member.
func (q question) pullChain(member linker.Place) (chain []Pulled, whole bool) {
	pulls := q.ld.Pulls()
	for {
		at := slices.IndexFunc(pulls, func(pull linker.Pull) bool { return pull.Member.Object == member.Object })
		if at < 0 || pulls[at].Symbol == "" {
			slices.Reverse(chain)
			return chain, at >= 0
		}
		pull := pulls[at]
		chain = append(chain, Pulled{From: q.placeName(pull.For), Symbol: pull.Symbol, To: q.placeName(pull.Member)})
		member, pulls = pull.For, slices.Delete(pulls, at, at+1)
	}
}

func (q question) addPulls(a *Answer, member linker.Place) {
	var whole bool
	if a.References, whole = q.pullChain(member); whole {
		a.Notes = append(a.Notes, "--whole-archive brings in members whether or not anything refers to them.")
	}
}

// nearestItem returns the matching node with the best route, or nil.
func (q question) nearestItem(match func(*graph.Target) bool) *graph.Target {
	matches := slices.DeleteFunc(slices.Clone(q.Plan.Graph.Targets()), func(t *graph.Target) bool { return t == q.root || !match(t) })
	if len(matches) == 0 {
		return nil
	}
	size := len(q.Plan.Graph.Targets())
	cost := func(t *graph.Target) int {
		if route := q.route(t); len(route) > 0 {
			return len(route.Stops())*size + len(route)
		}
		return size * size
	}
	return slices.MinFunc(matches, func(a, b *graph.Target) int { return cost(a) - cost(b) })
}

func stopNote(e *graph.Edge) string {
	if !e.Own() {
		return fmt.Sprintf("%s links %s as INTERFACE, which is only for what links %[1]s.", e.From.Name, e.To.Name)
	}
	return fmt.Sprintf("%s links %s as %s, so it goes no further.", e.From.Name, e.To.Name, e.Visibility)
}

// originOf says how an input that no edge brings got onto the line.
func (q question) originOf(a *Answer, in *linker.Input) string {
	if target := q.TargetAt(in.Path); q.Builds(target) && !isLibraryFile(in) {
		return "its objects are among the sources"
	}
	word := in.Spelled
	if in.Script != "" {
		word = library.LinkName(in.Script)
	}
	written := slices.ContainsFunc(q.link.Link.Args, func(arg string) bool { return slices.Contains(strings.Split(arg, ","), word) })
	if !written && in.Script != "" && !q.fileTest(word)(in.Path) {
		return "the linker script " + q.Plan.Relative(in.Script) + " names it"
	}
	if !written {
		return "the compiler driver adds it"
	}
	source := q.Commands.SourceOf(q.root, word)
	a.Chain, a.Origin = source.Route, source.Stack
	return "a link option, a flag variable or CMake itself adds " + word
}

func isLibraryFile(in *linker.Input) bool {
	_, object := in.File.(*objfile.Object)
	_, pending := in.File.(objfile.Pending)
	return !object && !pending
}
