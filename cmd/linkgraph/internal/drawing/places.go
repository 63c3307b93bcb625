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
	reached := reachable(p.graph, f.Broken)
	named := wordsOf(slices.Concat([]string{found.Message}, found.Notes, found.Libraries))
	if found.Location != nil {
		f.Edges, f.Culprits = p.blamedAt(*found.Location, found.Excerpt, reached, named)
	}
	for _, related := range found.Related {
		f.Involved = append(f.Involved, p.meantBy(related, reached)...)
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

// blamedAt returns the edges at fault on a line, and the targets that the line links from or else defines.
func (p places) blamedAt(at finding.Location, excerpt *finding.Excerpt, reached map[*graph.Target]bool, named words) (blamed []*graph.Edge, culprits []*graph.Target) {
	edges, defined := p.madeAt(at, reached, named)
	if blamed = pointedAt(edges, excerpt, named); len(blamed) > 0 {
		edges = blamed
	}
	if len(edges) == 0 {
		culprits = defined
	}
	for _, e := range edges {
		culprits = append(culprits, e.From)
	}
	return blamed, slices.Compact(culprits)
}

// meantBy returns the targets that a related line defines or links to, and that its message names.
func (p places) meantBy(related finding.Related, reached map[*graph.Target]bool) []*graph.Target {
	meant := wordsOf([]string{related.Message})
	edges, targets := p.madeAt(related.Location, reached, meant)
	for _, e := range edges {
		targets = append(targets, e.To)
	}
	return slices.DeleteFunc(targets, func(t *graph.Target) bool { return !meant.has(t) })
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
