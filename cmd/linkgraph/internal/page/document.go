package page

import (
	"cmp"
	"path/filepath"
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

// document is the data that the scripts read. Targets, edges and words are referred to by index.
type document struct {
	Title    string   `json:"title"`
	Analysed bool     `json:"analysed"`
	Caveats  []string `json:"caveats"`
	Targets  []target `json:"targets"`
	Edges    []edge   `json:"edges"`
	Findings []fault  `json:"findings"`
	// Words holds each symbol, argument and source line once: link lines are mostly alike.
	Words []string `json:"words"`
}

type target struct {
	Name        string             `json:"name"`
	Type        graph.Type         `json:"type"`
	Imported    bool               `json:"imported,omitempty"`
	Aliases     []string           `json:"aliases,omitempty"`
	Dir         string             `json:"dir"`
	File        string             `json:"file,omitempty"`
	Stack       []command          `json:"stack"`
	Severity    finding.Severity   `json:"severity,omitempty"`
	Verdict     *linkcheck.Verdict `json:"verdict,omitempty"`
	Line        []int              `json:"line,omitempty"`
	Unreadable  string             `json:"unreadable,omitempty"`
	Providers   []provider         `json:"providers,omitempty"`
	FromSources bool               `json:"fromSources,omitempty"`
}

type provider struct {
	Name    string                   `json:"name"`
	Status  linkcheck.ProviderStatus `json:"status"`
	Symbols []int                    `json:"symbols"`
}

type edge struct {
	From        int              `json:"from"`
	To          int              `json:"to"`
	Visibility  graph.Visibility `json:"visibility"`
	Propagates  bool             `json:"propagates,omitempty"`
	LinkOnly    bool             `json:"linkOnly,omitempty"`
	Inferred    bool             `json:"inferred,omitempty"`
	Conditional bool             `json:"conditional,omitempty"`
	Severity    finding.Severity `json:"severity,omitempty"`
	Stack       []command        `json:"stack"`
	// Symbols is absent when what crosses is not known.
	Symbols []int `json:"symbols,omitzero"`
}

// command is a place in a listfile, with the word that holds its text.
type command struct {
	File int `json:"file"`
	Line int `json:"line"`
	Text int `json:"text"`
}

type fault struct {
	finding.Finding
	Broken   []int `json:"broken"`
	Culprits []int `json:"culprits"`
	Blamed   []int `json:"blamed"`
	// Chains has the edges that lead to the cause from each of the first broken targets.
	Chains [][]int `json:"chains"`
}

// mostChains is as many broken targets as a finding draws in full. The rest share one node.
const mostChains = 5

type builder struct {
	Page
	document
	targets   map[*graph.Target]int
	edges     map[*graph.Edge]int
	words     map[string]int
	symbols   map[string]int
	listfiles listfiles
}

func newDocument(p Page) document {
	b := &builder{
		Page: p, targets: indexOf(p.Drawing.Targets), edges: indexOf(p.Drawing.Edges),
		words: map[string]int{}, symbols: map[string]int{}, listfiles: listfiles{},
		document: document{
			Title:    cmp.Or(p.Tree.CacheValue("CMAKE_PROJECT_NAME"), filepath.Base(p.Tree.SourceDir)),
			Analysed: p.Survey != nil, Caveats: append([]string{}, p.Caveats...),
			Targets: []target{}, Edges: []edge{}, Findings: []fault{}, Words: []string{},
		},
	}
	if b.Survey == nil {
		b.Survey = &linkcheck.Survey{}
	}
	b.addTargets()
	b.addLinks()
	b.addEdges()
	b.addFindings()
	return b.document
}

func (b *builder) addTargets() {
	for _, t := range b.Drawing.Targets {
		module := b.Survey.Modules[t]
		added := target{
			Name: t.Name, Type: t.Type, Imported: t.Imported, Aliases: slices.Sorted(slices.Values(t.Aliases)),
			File: b.Tree.Relative(t.File), Stack: b.stack(t.Defined), Severity: b.Drawing.Failing[t], FromSources: module.FromSources,
		}
		if t.Dir != b.Tree.SourceDir {
			added.Dir = b.Tree.Relative(t.Dir)
		}
		for _, p := range module.Providers {
			added.Providers = append(added.Providers, provider{p.Name, p.Status, b.symbolList(p.Symbols)})
		}
		b.Targets = append(b.Targets, added)
	}
}

func (b *builder) addLinks() {
	for _, product := range b.Tree.Products {
		i, drawn := b.targets[product.Target]
		if !drawn {
			continue
		}
		b.Targets[i].Unreadable = product.Unreadable
		if product.Link != nil {
			for _, argument := range product.Link.Args {
				b.Targets[i].Line = append(b.Targets[i].Line, b.word(argument))
			}
		}
	}
	for _, verdict := range b.Survey.Targets {
		if i, drawn := b.targets[b.Tree.Graph.Find(verdict.Name)]; drawn {
			b.Targets[i].Verdict = &verdict
		}
	}
}

func (b *builder) addEdges() {
	for _, e := range b.Drawing.Edges {
		added := edge{
			From: b.targets[e.From], To: b.targets[e.To], Visibility: e.Visibility, Propagates: e.Propagates(),
			LinkOnly: e.LinkOnly, Inferred: e.Inferred, Conditional: e.Conditional,
			Severity: b.Drawing.Blamed[e], Stack: b.stack(e.Stack),
		}
		if crossing, known := b.Survey.Crossings[e]; known {
			added.Symbols = b.symbolList(crossing)
		}
		b.Edges = append(b.Edges, added)
	}
}

func (b *builder) addFindings() {
	for _, f := range b.Drawing.Faults {
		added := fault{
			Finding: f.Finding, Chains: [][]int{}, Broken: indices(b.targets, f.Broken),
			Culprits: indices(b.targets, slices.Concat(f.Culprits, f.Involved)), Blamed: indices(b.edges, f.Edges),
		}
		added.Symbols = make([]string, len(f.Symbols))
		for i, symbol := range f.Symbols {
			added.Symbols[i] = linkcheck.Demangle(symbol)
		}
		for _, broken := range added.Broken[:min(mostChains, len(added.Broken))] {
			added.Chains = append(added.Chains, indices(b.edges, f.Chain(b.Tree.Graph, b.Drawing.Targets[broken])))
		}
		b.Findings = append(b.Findings, added)
	}
}

func (b *builder) stack(frames graph.Stack) []command {
	commands := make([]command, len(frames))
	for i, frame := range frames {
		commands[i] = command{b.word(b.Tree.Relative(frame.File)), frame.Line, b.word(b.listfiles.command(frame))}
	}
	return commands
}

func (b *builder) word(text string) int {
	i, known := b.words[text]
	if !known {
		i = len(b.Words)
		b.words[text], b.Words = i, append(b.Words, text)
	}
	return i
}

func (b *builder) symbolList(names []string) []int {
	list := make([]int, len(names))
	for i, name := range names {
		if _, known := b.symbols[name]; !known {
			b.symbols[name] = b.word(linkcheck.Demangle(name))
		}
		list[i] = b.symbols[name]
	}
	return list
}

func indexOf[T *graph.Target | *graph.Edge](items []T) map[T]int {
	index := make(map[T]int, len(items))
	for i, item := range items {
		index[item] = i
	}
	return index
}

// indices leaves out what is not drawn.
func indices[T *graph.Target | *graph.Edge](index map[T]int, items []T) []int {
	found := []int{}
	for _, item := range items {
		if i, drawn := index[item]; drawn {
			found = append(found, i)
		}
	}
	return found
}
