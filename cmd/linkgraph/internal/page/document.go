package page

import (
	"encoding/json"
	"unicode/utf8"

	"linkgraph/cmakeparse"
	"linkgraph/graph"
	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

// document is the data that the scripts read. The rows of a grid are mostly alike, so each word, target, edge, verdict
// and finding is in a pool once, and is referred to by its index there.
type document struct {
	// Kind is graph, matrix, package or audit.
	Kind     string   `json:"kind"`
	Title    string   `json:"title"`
	Analysed bool     `json:"analysed"`
	Caveats  []string `json:"caveats"`

	Words    pool[string]            `json:"words"`
	Targets  pool[target]            `json:"targets"`
	Edges    pool[edge]              `json:"edges"`
	Verdicts pool[linkcheck.Verdict] `json:"verdicts"`
	Findings pool[described]         `json:"findings"`

	// Graph is the built tree's, if there is one.
	Graph view `json:"graph"`
	// Rows and Causes, which are the findings of all rows together, are for a grid.
	Rows   []row `json:"rows,omitempty"`
	Causes []int `json:"causes,omitempty"`
}

// view is one graph.
type view struct {
	Targets []int `json:"targets,omitempty"`
	// Verdicts has an entry for each of Targets, which is -1 if it has none.
	Verdicts []int   `json:"verdicts,omitempty"`
	Edges    []int   `json:"edges,omitempty"`
	Faults   []fault `json:"faults,omitempty"`
}

type row struct {
	view
	Name string `json:"name"`
	// Status is a configuration's or a consumer's own. About says what the row is, or why it has no graph.
	Status string `json:"status,omitempty"`
	About  string `json:"about,omitempty"`
}

type target struct {
	Name string `json:"name"`
	// Namesakes counts the earlier targets of its graph that have the same name.
	Namesakes   int        `json:"namesakes,omitempty"`
	Type        graph.Type `json:"type"`
	Imported    bool       `json:"imported,omitempty"`
	Aliases     []string   `json:"aliases,omitempty"`
	Dir         string     `json:"dir"`
	File        string     `json:"file,omitempty"`
	Stack       []command  `json:"stack,omitempty"`
	Line        []int      `json:"line,omitempty"`
	Unreadable  string     `json:"unreadable,omitempty"`
	Providers   []provider `json:"providers,omitempty"`
	FromSources bool       `json:"fromSources,omitempty"`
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
	Stack       []command        `json:"stack,omitempty"`
	// Reason says why the loader takes the file.
	Reason string `json:"reason,omitempty"`
	// Symbols is absent when what crosses is not known.
	Symbols []int `json:"symbols,omitzero"`
}

// command is a place in a listfile, with the word that holds its text.
type command struct {
	File int `json:"file"`
	Line int `json:"line"`
	Text int `json:"text"`
}

// described is a finding with demangled symbols, and a diff for each fix. A diff is empty if there is none to apply.
type described struct {
	finding.Finding
	Diffs []string `json:"diffs"`
}

// fault is drawing.Fault, by indices.
type fault struct {
	Finding  int   `json:"finding"`
	Broken   []int `json:"broken,omitempty"`
	Culprits []int `json:"culprits,omitempty"`
	Involved []int `json:"involved,omitempty"`
	Blamed   []int `json:"blamed,omitempty"`
}

// pool holds each value once, as JSON.
type pool[T string | target | edge | linkcheck.Verdict | described] struct {
	values []json.RawMessage
	index  map[string]int
}

func (p *pool[T]) add(value T) int {
	text, _ := json.Marshal(value) // none of these types can fail
	i, known := p.index[string(text)]
	if !known {
		if p.index == nil {
			p.index = map[string]int{}
		}
		i = len(p.values)
		p.index[string(text)], p.values = i, append(p.values, text)
	}
	return i
}

func (p *pool[T]) MarshalJSON() ([]byte, error) {
	return json.Marshal(append([]json.RawMessage{}, p.values...))
}

// builder fills a document.
type builder struct {
	document
	// tree is nil for files that no project is known for.
	tree      *cmakeparse.Tree
	symbols   map[string]int
	commands  map[graph.Frame]command
	listfiles listfiles
}

func newBuilder(kind, title string, tree *cmakeparse.Tree, caveats []string) *builder {
	return &builder{
		document: document{Kind: kind, Title: title, Analysed: true, Caveats: append([]string{}, caveats...)},
		tree:     tree, symbols: map[string]int{}, commands: map[graph.Frame]command{}, listfiles: listfiles{},
	}
}

func (b *builder) finding(found finding.Finding) int {
	added := described{Finding: found, Diffs: make([]string, len(found.Fixes))}
	added.Symbols = make([]string, len(found.Symbols))
	for i, symbol := range found.Symbols {
		added.Symbols[i] = linkcheck.Demangle(symbol)
	}
	for i, fix := range found.Fixes {
		if b.tree == nil {
			break
		}
		// JSON cannot carry other bytes, and a diff without them would not apply.
		if diff, err := linkcheck.Diff(b.tree, fix); err == nil && utf8.ValidString(diff) {
			added.Diffs[i] = diff
		}
	}
	return b.Findings.add(added)
}
