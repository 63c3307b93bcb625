package link

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/compiler"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/prose"
	"linkgraph/linkcheck/internal/replay"
)

var compileError = &diag.Rule{
	Name:    "compile-error",
	Command: diag.Check,
	Summary: "A source that the build has yet to compile will not compile.",
	Explanation: `linkgraph compiles what changed since the last build, with the tree's own command, and gives the
compiler's first error. If that is a header which another target offers, the finding names the edge that
does not pass its include folders on. A PRIVATE edge stops those even between static libraries, where it
does not stop the link.`,
}

// compileErrors gives one finding for each error, however many sources meet it in a header.
func compileErrors(p *pass, selected map[string]bool) []Diagnosis {
	type broken struct {
		err     *compiler.Error
		reach   unreachedHeader
		objects []replay.Object
	}
	var groups diag.Groups[broken]
	declared := sync.OnceValue(func() lookup.Declarations { return lookup.ReadDeclarations(p.Plan) })
	for _, product := range p.Plan.Products {
		for _, unit := range product.Units {
			err, object := p.Objects.CompileError(unit), replay.Object{Product: product, Unit: unit}
			if err == nil || selected != nil && !selected[product.Target.Name] {
				continue
			}
			var reach unreachedHeader
			key := fmt.Sprint(*err)
			if err.Header != "" {
				reach = findHeader(p, declared(), object, err.Header)
			}
			if len(reach.stops) > 0 {
				key = keyOf(reach.stops[0].From.Name, reach.stops[0].To.Name)
			} else if reach.provider != nil {
				key = keyOf(product.Target.Name, reach.provider.Name, "")
			}
			g, isNew := groups.Get(diag.Key{Cause: key})
			if isNew {
				g.err, g.reach = err, reach
			}
			g.objects = append(g.objects, object)
		}
	}
	diagnoses := make([]Diagnosis, len(groups.List))
	for i, g := range groups.List {
		diagnoses[i] = writeCompileError(p, g.err, g.reach, g.objects)
	}
	return diagnoses
}

// unreachedHeader says who offers a header that a source does not find. provider is nil if no target does.
type unreachedHeader struct {
	provider *graph.Target
	route    graph.Path
	// stops are the edges of the route that pass on no include folders, nearest the provider first.
	stops []*graph.Edge
}

func findHeader(p *pass, declared lookup.Declarations, object replay.Object, header string) (best unreachedHeader) {
	user, before, bestScore := object.Product.Target, p.Objects.FoundBefore(object.Unit, header), 0
	for _, target := range p.Plan.Graph.Targets() {
		for _, dir := range declared.IncludeDirs(target) {
			path := filepath.Join(dir, header)
			if _, offered := p.Locate(path); !offered || target == user {
				continue
			}
			route, score := p.Routes.Path(user, target), 1
			if route != nil {
				score++
			}
			if path == before {
				score += 2
			}
			if score > bestScore {
				best, bestScore = unreachedHeader{provider: target, route: route}, score
			}
		}
	}
	for i, edge := range slices.Backward(best.route) {
		if edge.LinkOnly || i == 0 && !edge.Own() || i > 0 && edge.Visibility == graph.Private {
			best.stops = append(best.stops, edge)
		}
	}
	if best.route != nil && len(best.stops) == 0 {
		return unreachedHeader{} // the edges are not at fault
	}
	return best
}

func writeCompileError(p *pass, err *compiler.Error, reach unreachedHeader, objects []replay.Object) Diagnosis {
	targets := lists.Distinct(objects, func(o replay.Object) *graph.Target { return o.Product.Target })
	sources := lists.Distinct(objects, func(o replay.Object) string { return p.Plan.Relative(o.Unit.Source) })
	found := finding.Finding{Severity: finding.Error, Phase: finding.Link, Targets: lists.Sorted(names(targets)), Files: lists.Sorted(sources)}
	d := diagnostic{reason: err.Message, notes: []string{"The compiler stops on " + prose.List(sources, 3) + "."}}
	place := finding.Location{File: p.Plan.Relative(err.File), Line: err.Line, Column: max(err.Column, 1)}
	switch {
	case reach.provider != nil:
		d.reason, d.at = err.Header+" is out of reach", p.lastLinkOf(targets[0])
		d.notes = append(d.notes, reach.provider.Name+" offers it to what links "+reach.provider.Name+".", lookup.Chain(reach.route))
		d.fixes = []fix{linkDirectly(targets, p.spelling(reach.provider))}
		if len(reach.stops) > 0 {
			d.at, d.related, d.fixes = stopsHere(reach.stops[0]), otherStops(reach.stops), append(d.fixes, makePublic(reach.stops))
		}
		// An #include in another target's header makes the provider part of that target's interface.
		if !slices.Contains(sources, place.File) {
			slices.Reverse(d.fixes)
		}
		if err.File != "" {
			d.places = []finding.Related{{Message: err.Message, Location: place}}
		}
	case err.File == "":
		d.at = definitionOf(targets[0])
	default:
		found.Location, found.Excerpt = &place, sourceExcerpt(p.Objects.Text(err.File), err)
		d.related = []relation{{"compiled for " + targets[0].Name, targets[0].Defined}}
	}
	found.Message, found.Notes = prose.List(found.Targets, 3)+" will not compile: "+d.reason, lists.Unique(d.notes)
	p.locate(&found, d)
	found.Fixes = p.writeFixes(d.fixes)
	failures := lists.Distinct(objects, func(o replay.Object) Failure {
		return Failure{Phase: finding.Link, Target: o.Product.Target.Name, What: "compile " + o.Unit.Source}
	})
	return Diagnosis{Finding: compileError.Finding(found), Failures: failures}
}

// sourceExcerpt marks the whole line, since compilers count columns in different ways.
func sourceExcerpt(text string, err *compiler.Error) *finding.Excerpt {
	lines := strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n")
	if text == "" || err.Line < 1 || err.Line > len(lines) {
		return nil
	}
	line := strings.Clone(strings.TrimRight(lines[err.Line-1], "\r"))
	return &finding.Excerpt{Line: err.Line, Text: line, Start: len(line) - len(strings.TrimLeft(line, " \t")), End: len(line)}
}
