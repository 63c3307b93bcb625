package drawing

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"linkgraph/cmakeparse"
	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
)

// Fault is a finding, placed in the graph. A finding names lines; this names what those lines made.
type Fault struct {
	finding.Finding
	Broken []*graph.Target
	// Edges are at fault. There are none when the cause is a target, or a link that is missing.
	Edges []*graph.Edge
	// Culprits are the targets that the line at fault defines or links from.
	Culprits []*graph.Target
	// Involved are the targets that the finding's related lines define or link to, or that its notes lead to.
	Involved []*graph.Target
}

func (f Fault) touches(d *Drawing) bool {
	targets := slices.Concat(f.Broken, f.Culprits)
	return len(targets) == 0 || slices.ContainsFunc(targets, d.has) || slices.ContainsFunc(f.Edges, func(e *graph.Edge) bool { return d.has(e.To) })
}

// Chain returns the edges from a broken target to the cause, and on to what is involved.
func (f Fault) Chain(g *graph.Graph, broken *graph.Target) []*graph.Edge {
	var chain []*graph.Edge
	for _, culprit := range f.Culprits {
		chain = append(chain, g.Path(broken, culprit)...)
	}
	chain = append(chain, f.Edges...)
	for _, involved := range f.Involved {
		if !slices.ContainsFunc(chain, func(e *graph.Edge) bool { return e.To == involved }) {
			chain = append(chain, g.Path(broken, involved)...)
		}
	}
	return chain
}

type place struct {
	file string
	line int
}

// places says what each line made, itself or through the functions it called.
type places struct {
	graph   *graph.Graph
	edges   map[place][]*graph.Edge
	targets map[place][]*graph.Target
}

func newPlaces(tree *cmakeparse.Tree) places {
	p := places{tree.Graph, map[place][]*graph.Edge{}, map[place][]*graph.Target{}}
	for _, t := range tree.Graph.Targets() {
		for _, frame := range t.Defined {
			at := place{tree.Relative(frame.File), frame.Line}
			p.targets[at] = append(p.targets[at], t)
		}
	}
	for _, e := range tree.Graph.Edges() {
		for _, frame := range e.Stack {
			at := place{tree.Relative(frame.File), frame.Line}
			p.edges[at] = append(p.edges[at], e)
		}
	}
	return p
}

func (p places) fault(found finding.Finding) Fault {
	f := Fault{Finding: found}
	for _, name := range found.Targets {
		if t := p.graph.Find(name); t != nil {
			f.Broken = append(f.Broken, t)
		}
	}
	reached := Selection{}.walk(p.graph, f.Broken, func(*graph.Target) bool { return true })
	named := wordsOf(slices.Concat([]string{found.Message}, found.Notes, found.Libraries))
	if found.Location != nil {
		edges, targets := p.madeAt(*found.Location, reached, named)
		f.Edges = pointedAt(edges, found.Excerpt, named)
		if len(f.Edges) > 0 {
			edges = f.Edges
		}
		if len(edges) > 0 {
			targets = nil
		}
		for _, e := range edges {
			targets = append(targets, e.From)
		}
		f.Culprits = slices.Compact(targets)
	}
	for _, related := range found.Related {
		meant := wordsOf([]string{related.Message})
		edges, targets := p.madeAt(related.Location, reached, meant)
		for _, e := range edges {
			targets = append(targets, e.To)
		}
		f.Involved = append(f.Involved, slices.DeleteFunc(targets, func(t *graph.Target) bool { return !meant.has(t) })...)
	}
	f.Involved = append(f.Involved, p.chainEnds(found.Notes)...)
	// A line that sets a variable or a flag made nothing, so only the names in the text are left.
	if len(f.Culprits)+len(f.Involved) == 0 {
		f.Involved = slices.DeleteFunc(slices.Clone(p.graph.Targets()), func(t *graph.Target) bool {
			return !reached[t] || !named.has(t) || slices.Contains(f.Broken, t)
		})
	}
	return f
}

// chainEnds returns the last target of each note such as "app -PRIVATE-> net -PUBLIC-> log". It is
// all there is to go by when the edges were inferred and have no lines.
func (p places) chainEnds(notes []string) []*graph.Target {
	var ends []*graph.Target
	for _, note := range notes {
		hops := strings.Split(note, "-> ")
		if end := p.graph.Find(hops[len(hops)-1]); end != nil {
			ends = append(ends, end)
		}
	}
	return ends
}

// madeAt narrows down what a line made, since one in a loop or function makes much that is innocent.
func (p places) madeAt(location finding.Location, reached map[*graph.Target]bool, named words) ([]*graph.Edge, []*graph.Target) {
	at := place{location.File, location.Line}
	edges := prefer(p.edges[at], func(e *graph.Edge) bool { return reached[e.From] })
	targets := prefer(p.targets[at], func(t *graph.Target) bool { return reached[t] })
	return prefer(edges, func(e *graph.Edge) bool { return named.has(e.From) }), prefer(targets, named.has)
}

// pointedAt returns the edges whose item or keyword the excerpt marks. One that marks the command's
// name blames the command for what it lacks, and so no edge.
func pointedAt(edges []*graph.Edge, excerpt *finding.Excerpt, named words) []*graph.Edge {
	if excerpt == nil || excerpt.Start >= excerpt.End || excerpt.End > len(excerpt.Text) {
		return nil
	}
	marked := strings.Trim(excerpt.Text[excerpt.Start:excerpt.End], `"`)
	onCommand := strings.HasPrefix(strings.TrimSpace(excerpt.Text[excerpt.End:]), "(")
	if onCommand && !slices.ContainsFunc(edges, func(e *graph.Edge) bool { return named.has(e.To) && excerpt.Label != "" }) {
		return nil
	}
	edges = prefer(edges, func(e *graph.Edge) bool { return e.Item == marked || string(e.Visibility) == marked })
	return prefer(edges, func(e *graph.Edge) bool { return named.has(e.To) })
}

// prefer returns a copy of the items that pass, or of all if none does.
func prefer[T *graph.Edge | *graph.Target](items []T, passes func(T) bool) []T {
	if !slices.ContainsFunc(items, passes) {
		return slices.Clone(items)
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !passes(item) })
}

type words map[string]bool

func wordsOf(sentences []string) words {
	found := words{}
	for _, sentence := range sentences {
		for word := range strings.FieldsFuncSeq(sentence, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;()'", r) }) {
			found[strings.TrimRight(word, ".:")] = true
		}
	}
	return found
}

func (w words) has(t *graph.Target) bool {
	return w[t.Name] || t.File != "" && w[filepath.Base(t.File)]
}
