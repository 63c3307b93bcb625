package contrast

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/replay"
	"linkgraph/linkcheck/internal/sourcescan"
)

// Pair is a configuration with a fault, and one without it.
type Pair struct {
	Broken, Sound *replay.Result
	Listfiles     *Listfiles
}

// condition is an #if or an if(). Its text is empty if none was found.
type condition struct {
	text string
	at   finding.Location
}

// Conditions returns the #if and if() lines by which the broken configuration loses a symbol's definition or the
// edge to it, or gains a reference to it. It gives none that it is unsure of.
func (p Pair) Conditions(symbol string, targets []string) (notes []finding.Related) {
	note := func(c condition, effect string) {
		if c.text != "" {
			notes = append(notes, finding.Related{Message: strings.Clone(c.text + " " + effect), Location: c.at})
		}
	}
	name := cxxname.Readable(symbol)
	if definers := objectsWith(p.Sound, symbol, true); len(definers) > 0 && len(objectsWith(p.Broken, symbol, true)) == 0 {
		note(p.whyOnly(p.Sound, p.Broken, definers[0], symbol, true), "leaves out the definition of "+name)
	} else if edge := p.lostEdge(symbol, targets); edge != nil {
		note(p.inListfiles(edge.Stack, edge.Item), "leaves out the link from "+edge.From.Name+" to "+edge.To.Name)
	}
	if users := p.newUsers(symbol, targets); len(users) > 0 {
		note(p.whyOnly(p.Broken, p.Sound, users[0], symbol, false), "adds the reference to "+name)
	}
	return notes
}

// AddsReference reports whether the targets are in both configurations, and use a symbol only in the broken one.
func (p Pair) AddsReference(symbol string, targets []string) bool {
	return len(p.newUsers(symbol, targets)) > 0 && slices.ContainsFunc(targets, func(name string) bool { return p.Sound.Plan.Graph.Find(name) != nil })
}

// newUsers returns the objects that go into the targets and use a symbol, unless the sound configuration has some too.
func (p Pair) newUsers(symbol string, targets []string) []replay.Object {
	users := func(r *replay.Result) []replay.Object {
		var inputs []*build.Product
		for _, target := range lists.Distinct(targets, r.Plan.Graph.Find) {
			inputs = append(inputs, r.Prerequisites(target)...)
		}
		return slices.DeleteFunc(objectsWith(r, symbol, false), func(o replay.Object) bool { return !slices.Contains(inputs, o.Product) })
	}
	if len(users(p.Sound)) > 0 {
		return nil
	}
	return users(p.Broken)
}

func objectsWith(r *replay.Result, symbol string, defined bool) (found []replay.Object) {
	for _, product := range r.Plan.Products {
		for _, unit := range product.Units {
			object := r.Objects.Peek(unit)
			if object != nil && slices.ContainsFunc(object.Symbols, func(s objfile.Symbol) bool { return s.Name == symbol && (s.Kind != objfile.Undefined) == defined }) {
				found = append(found, replay.Object{Product: product, Unit: unit})
			}
		}
	}
	return found
}

// whyOnly says why an object of one configuration has a symbol that it lacks in the other.
func (p Pair) whyOnly(with, without *replay.Result, object replay.Object, symbol string, defined bool) condition {
	target := without.Plan.Graph.Find(object.Product.Target.Name)
	if target == nil || without.ProductOf(target) == nil {
		return p.inListfiles(object.Product.Target.Defined, filepath.Base(object.Product.Target.Dir))
	}
	units := without.ProductOf(target).Units
	at := slices.IndexFunc(units, func(unit *build.Unit) bool { return unit.Source == object.Unit.Source })
	if at < 0 {
		return p.inListfiles(nil, filepath.Base(object.Unit.Source))
	}
	kept := sightings(with, object.Unit, symbol)
	skipped := slices.DeleteFunc(sightings(without, units[at], symbol), func(s sourcescan.Sighting) bool {
		return s.SkippedBy == 0 || !slices.Contains(kept, sourcescan.Sighting{Mention: s.Mention})
	})
	// Others may be declarations under a condition of their own.
	line := with.Sources.DefinitionIn(object.Unit.Source, symbol)
	if closer := slices.DeleteFunc(slices.Clone(skipped), func(s sourcescan.Sighting) bool { return s.File != object.Unit.Source }); len(closer) > 0 || defined {
		skipped = closer
	}
	if at := slices.IndexFunc(skipped, func(s sourcescan.Sighting) bool { return s.Line == line }); defined && at >= 0 {
		skipped = skipped[at : at+1]
	}
	if len(skipped) == 0 || defined && skipped[0].SkippedBy != skipped[len(skipped)-1].SkippedBy {
		return condition{}
	}
	last := skipped[len(skipped)-1]
	lines := strings.Split(without.Objects.Text(last.File), "\n")
	if last.SkippedBy > len(lines) {
		return condition{}
	}
	text := strings.Join(strings.Fields(strings.TrimPrefix(lines[last.SkippedBy-1], "\ufeff")), " ")
	return condition{text, finding.Location{File: with.Plan.Relative(last.File), Line: last.SkippedBy, Column: 1}}
}

func sightings(r *replay.Result, unit *build.Unit, symbol string) []sourcescan.Sighting {
	return r.Objects.Scanner.Sightings(replay.Scanned(unit), cxxname.Base(symbol))
}

// lostEdge returns the first edge on the way to a symbol's provider that the broken configuration lacks, or nil.
func (p Pair) lostEdge(symbol string, targets []string) *graph.Edge {
	sound := p.Sound
	for _, target := range lists.Distinct(targets, sound.Plan.Graph.Find) {
		for _, product := range sound.Prerequisites(target) {
			ld := sound.LinkOf(product.Target).Replay()
			if ld == nil {
				continue
			}
			provider := sound.UserAt(ld.Resolve(symbol, "").Place).Target
			for _, edge := range sound.Plan.Graph.Closure(product.Target).Path(provider) {
				from := p.Broken.Plan.Graph.Find(edge.From.Name)
				if from != nil && !slices.ContainsFunc(p.Broken.Plan.Graph.From(from), func(other *graph.Edge) bool {
					return other.To.Name == edge.To.Name && other.Visibility == edge.Visibility
				}) {
					return edge
				}
			}
		}
	}
	return nil
}

// inListfiles finds the test of a variable that differs, around a call of the stack or else around the only such
// command that has a word.
func (p Pair) inListfiles(stack graph.Stack, name string) condition {
	var named []condition
	for _, s := range p.Listfiles.statements {
		inStack := slices.ContainsFunc(stack, func(frame graph.Frame) bool { return frame.Line == s.Line && filepath.Clean(frame.File) == s.path })
		if len(s.tests) == 0 || !inStack && (s.Is("if", "elseif", "message") || !slices.Contains(wordsOf(s.Command), name)) {
			continue
		}
		if found := p.differingTest(s); found.text != "" && inStack {
			return found
		} else if found.text != "" {
			named = append(named, found)
		}
	}
	if named = lists.Unique(named); len(named) != 1 {
		return condition{}
	}
	return named[0]
}

func (p Pair) differingTest(s statement) condition {
	differs := func(name string) bool {
		broken, sound := p.Broken.Plan.Cache[name], p.Sound.Plan.Cache[name]
		return broken != sound && (build.IsTrue(broken) || build.IsTrue(sound))
	}
	for _, test := range s.tests {
		if slices.ContainsFunc(wordsOf(test), differs) {
			column := test.Start - strings.LastIndexByte(s.file.Text[:test.Start], '\n')
			text := strings.Join(strings.Fields(s.file.Text[test.Start:test.End]), " ")
			return condition{text, finding.Location{File: p.Sound.Plan.Relative(s.path), Line: test.Line, Column: column}}
		}
	}
	return condition{}
}
